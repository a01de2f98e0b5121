// A live cross table or bracket is drawn afresh with each result. Keep the reader's place in it.
const grid = document.getElementById("grid");
let left = 0;
grid.addEventListener("scroll", (event) => (left = event.target.scrollLeft), true);
grid.addEventListener("updated", () => (grid.querySelector(".table-wrap").scrollLeft = left));
