// The offline report: one page, from the JSON that the file holds.

import { PageDisplay } from "./page.js";

new PageDisplay(document.getElementById("page")).show(JSON.parse(document.getElementById("content").textContent));
