// A bot's review, fetched into its page when the owner asks for it. See bots/review_panel.html.
import { element } from "./dom.js";
import { fetchWhenReady, messageOf } from "./waiting.js";

const livePart = document.querySelector("#bot");
const place = () => livePart.querySelector("#findings");
let newest;

async function review({ href, dataset }) {
  const request = (newest = Symbol());
  // The page may go on to a newer version, so a review says whose it is.
  const heading = element("h3", {}, element("bdi", {}, dataset.subject));
  const status = element("p", { class: "muted", role: "status" }, "Reviewing the games…");
  const say = (text) => (status.textContent = text);
  place().replaceChildren(heading, status);
  const response = await fetchWhenReady(href, say, () => request === newest);
  if (!response) return;
  if (response.status === 401) return location.assign(href); // which leads through signing in
  if (!response.ok) return say(await messageOf(response));
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  status.replaceWith(...page.querySelector("#findings").children);
  place()?.querySelector("summary")?.focus({ preventScroll: true });
  remember();
}

/** Keep the review with this entry of the history, for the way back from an example. */
function remember() {
  history.replaceState({ findings: place()?.innerHTML }, "");
}

livePart.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-subject]");
  if (!link) return;
  event.preventDefault();
  review(link);
});
livePart.addEventListener("toggle", ({ target }) => place()?.contains(target) && remember(), { capture: true });
if (history.state?.findings && place()) place().innerHTML = history.state.findings; // the arena has escaped it
