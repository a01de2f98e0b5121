// A bot's review, fetched into its page when the owner asks for it.
const place = document.querySelector("#findings");
const link = place.querySelector("a");

link.addEventListener("click", async (event) => {
  event.preventDefault();
  link.hidden = true;
  place.querySelector("p").textContent = "house:master is going through the games. It takes a few seconds…";
  const text = await fetch(link.href).then((response) => response.text(), () => "");
  const findings = new DOMParser().parseFromString(text, "text/html").querySelector("#findings");
  if (!findings) return location.assign(link.href); // open the review's own page, which shows the error
  place.replaceWith(findings);
  findings.querySelector("summary")?.focus({ preventScroll: true });
});
