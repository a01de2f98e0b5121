// The buttons beside the invitation links, which a live update may draw afresh.
import { copy } from "./dom.js";

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target.previousElementSibling.value, target);
});
