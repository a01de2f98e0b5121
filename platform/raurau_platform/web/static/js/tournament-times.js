// The server fills a form's times in UTC. Show them in the reader's zone, and tell it which that is.
const zone = document.getElementById("zone");
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;

// A form that came back with a refusal is in the zone that it was sent in.
if (zone?.value === "UTC" && own && !document.querySelector(".refusal")) {
  for (const input of zone.form.querySelectorAll("input[type=datetime-local]")) {
    if (!input.value) continue;
    const moment = new Date(`${input.value}Z`);
    input.value = new Date(moment - 60000 * moment.getTimezoneOffset()).toISOString().slice(0, 16);
  }
  zone.value = document.getElementById("zone-name").textContent = own;
}
