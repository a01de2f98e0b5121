// Loads the Monaco editor, and gives it the site's colours.

const PALETTES = {
  light: { base: "vs", surface: "#fffdf9", sunken: "#f6f2ea", ink: "#1c2422", muted: "#5a615d", keyword: "#b9321d", string: "#17663a", number: "#7d5200" },
  dark: { base: "vs-dark", surface: "#1a2220", sunken: "#242e2c", ink: "#ebe8df", muted: "#a3aea9", keyword: "#ff9078", string: "#72d69a", number: "#efc15c" },
};
const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

require.config({ paths: { vs: document.querySelector("#monaco-loader").src.replace("/loader.js", "") } });
await new Promise((resolve, reject) => require(["vs/editor/editor.main"], resolve, reject));

export const { monaco } = globalThis;

export const OPTIONS = {
  automaticLayout: true,
  fontFamily: getComputedStyle(root).getPropertyValue("--mono"),
  fontSize: Math.round(0.82 * parseFloat(getComputedStyle(root).fontSize)),
  folding: false,
  renderFinalNewline: "on",
  lineDecorationsWidth: 16,
  lineHeight: 1.55,
  lineNumbersMinChars: 3,
  minimap: { enabled: false },
  padding: { top: 10, bottom: 10 },
  scrollBeyondLastLine: false,
  scrollbar: { alwaysConsumeMouseWheel: false, verticalScrollbarSize: 10 },
  stickyScroll: { enabled: false },
  fixedOverflowWidgets: true,
  wordWrap: "on",
  wrappingIndent: "indent",
  // After a finished word, Enter makes a new line.
  acceptSuggestionOnEnter: "smart",
  // Browsers' newer way to take text is not yet the same in all of them.
  editContext: false,
  // Highlighting throws if its file is closed meanwhile.
  occurrencesHighlight: "off",
};

for (const [name, { base, surface, sunken, ink, muted, ...tokens }] of Object.entries(PALETTES)) {
  const colours = { ...tokens, "string.escape": tokens.string, comment: muted, identifier: ink };
  monaco.editor.defineTheme(name, {
    base,
    inherit: true,
    rules: Object.entries(colours).map(([token, foreground]) => ({ token, foreground })),
    colors: {
      "editor.background": surface,
      "editor.foreground": ink,
      "editor.lineHighlightBackground": sunken,
      "editorLineNumber.foreground": muted,
      "editorWidget.background": sunken,
      focusBorder: "#00000000",
    },
  });
}

const followTheme = () => monaco.editor.setTheme(root.dataset.theme ?? (systemIsDark.matches ? "dark" : "light"));
new MutationObserver(followTheme).observe(root, { attributeFilter: ["data-theme"] });
systemIsDark.addEventListener("change", followTheme);
followTheme();

export const newModel = (name, text) => monaco.editor.createModel(text, name.endsWith(".py") ? "python" : "plaintext");

// Python's rules load at their first use. Until then, Enter would not indent.
newModel("first.py", "").dispose();
await monaco.editor.colorize("", "python");
