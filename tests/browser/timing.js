// Times every view of a running daemon, from the request for the page until all of it is drawn.
//
//     FACETRY_BIN=target/release/facetry node tests/browser/timing.js http://127.0.0.1:7411

import { drawn, everyView, facetry, launchBrowser } from "./support.js";

const LOADS = 5;

const url = process.argv[2];
const run = (...words) => facetry(...words, "--server", url);
const json = async (...words) => JSON.parse(await run(...words, "--json"));
await json("status", "--wait");
const views = await everyView({ run, json });

const browser = await launchBrowser();
const page = await browser.newPage();
const table = {};
for (const [name, path] of Object.entries(views)) {
  const times = [];
  while (times.length < LOADS) {
    await page.goto("about:blank");
    await page.goto(`${url}/#/${path}`);
    await drawn(page);
    times.push(
      await page.evaluate(
        () =>
          new Promise((resolve) =>
            requestAnimationFrame(() => resolve(Math.round(performance.now()))),
          ),
      ),
    );
  }
  times.sort((a, b) => a - b);
  table[name] = { "median ms": times[LOADS >> 1], "worst ms": times.at(-1) };
}
console.table(table);
await browser.close();
