// The buttons beside the invitation links.
import { copy } from "./dom.js";

for (const button of document.querySelectorAll(".students .link button")) {
  button.addEventListener("click", () => copy(button.previousElementSibling.value, button));
}
