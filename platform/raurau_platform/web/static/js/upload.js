// The upload form: a file can be dropped anywhere on the page.
const form = document.getElementById("upload");
const { file, name } = form.elements;
const zone = form.querySelector(".dropzone");
const error = document.getElementById("file-error");
const button = form.querySelector("button");
const label = button.textContent;
let proposed = "";

function chosen() {
  const [picked] = file.files;
  if (!picked) return;
  const tooLarge = picked.size > file.dataset.limitMb * 2 ** 20;
  file.setCustomValidity(tooLarge ? `An upload can be at most ${file.dataset.limitMb} MB. Leave out large files.` : "");
  error.textContent = file.validationMessage;
  if (name.value === proposed) name.value = proposed = publicName(picked);
  if (!name.value) name.focus();
  sayWhatItBecomes();
}

// A file is often called after its author, so its name is proposed only if that is public already.
function publicName(picked) {
  // Browsers number a second download, as in "first_bot (1).py".
  const stem = picked.name.replace(/( \(\d+\))?\.[^.]*$/, "").slice(0, name.maxLength);
  return stem === name.dataset.example || ownBot(stem) ? stem : "";
}

function ownBot(text) {
  return [...name.list.options].find((option) => option.value.toLowerCase() === text.toLowerCase());
}

function sayWhatItBecomes() {
  const typed = name.value.trim();
  const bot = ownBot(typed);
  document.getElementById("becomes").textContent = bot ? `As version ${bot.dataset.next}.` : typed && "As a new bot.";
}

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", (event) => {
  const { files, items } = event.dataTransfer;
  zone.classList.remove("over");
  if (!files.length) return;
  event.preventDefault();
  if (files.length > 1 || items[0].webkitGetAsEntry()?.isDirectory) {
    error.textContent = "Drop one file. Put a folder, or several files, in a .zip first.";
    return;
  }
  file.files = files;
  chosen();
});
file.addEventListener("change", chosen);
name.addEventListener("input", sayWhatItBecomes);
form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Uploading…" }));
addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
sayWhatItBecomes();
