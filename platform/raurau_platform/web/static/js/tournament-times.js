// The server fills a form's times in UTC. Show them in the reader's zone, and tell it which that is.
// After a reload or Back the browser may have put old values back, so trust only the markup.
function showInOneZone(field) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  // A form that has been sent comes back in the zone that it was sent in.
  const isFresh = field.dataset.zone === "reader";
  field.value = document.getElementById("zone-name").textContent = isFresh ? own ?? "UTC" : field.dataset.zone;
  if (!isFresh || !own) return;
  for (const input of field.form.querySelectorAll("input[type=datetime-local]")) {
    if (!input.value || input.value !== input.defaultValue) continue;
    const moment = new Date(`${input.value}Z`);
    input.value = new Date(moment - 60000 * moment.getTimezoneOffset()).toISOString().slice(0, 16);
  }
}

const zone = document.getElementById("zone");
if (zone) showInOneZone(zone);

document.getElementById("planning")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  event.target.form.elements.plan.click();
});
