// A classic script, not a module: it must run before the first paint, or the page would flash.
{
  const root = document.documentElement;
  const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

  document.addEventListener("click", (event) => {
    if (!event.target.closest(".theme-toggle")) return;
    root.dataset.theme = (root.dataset.theme ?? systemTheme()) === "dark" ? "light" : "dark";
    // Going back to the system's theme means following the system again.
    if (root.dataset.theme === systemTheme()) localStorage.removeItem("theme");
    else localStorage.theme = root.dataset.theme;
  });
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
}
