// What must hold of every view, on the daemon's page and in a report.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import {
  drawn,
  everyView,
  facetry,
  guild,
  launchBrowser,
  openPage,
  scratch,
  startDaemon,
  visit,
} from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

const MARKUP = `</script><script>alert(1)</script><img src=x>&amp;#?"`;
const facts = guild((person) => `${MARKUP}${person}`)
  .replaceAll("\ttea", `\t${MARKUP}`)
  .replaceAll("\twears", `\t${MARKUP}wears`);

/** What each view must have drawn. */
const PROOF = {
  overview: ".stats",
  features: ".legend",
  kind: ".legend",
  feature: ".heat",
  value: ".part[data-target]",
  crossed: ".grid",
  entity: ".memberships",
  complete: ".pattern",
  missing: ".ranking",
  suspect: ".ranking",
  models: ".archive",
  model: ".part",
  compared: ".heat",
  experiments: ".experiment",
};

async function checkText(page, name) {
  assert.ok(await page.locator(PROOF[name]).count(), `${name}: ${await page.innerText("main")}`);
  assert.equal(await page.locator("main :is(script, img)").count(), 0, name);
  const text = await page.innerText("main");
  assert.doesNotMatch(text, /undefined|NaN|\[object|\bnull\b/, name);
  assert.ok(["complete", "models"].includes(name) || text.includes(MARKUP), `${name}: ${text}`);
}

/** Names, roles, contrast and what the keyboard can reach, by the rules of WCAG 2.1 AA. */
async function checkAccess(page, name) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({
      runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
      preload: false,
      resultTypes: ["violations"],
    }),
  );
  assert.deepEqual(
    violations.map(
      ({ id, nodes }) => `${name}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
    ),
    [],
  );
  const spill = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(spill <= 0, `${name} is ${spill} px too wide`);
}

test("every view", async (t) => {
  const daemon = await startDaemon(t, { facts });
  await daemon.settle();
  const views = Object.entries(await everyView(daemon));

  await t.test("opens from its own address, shows markup as text, and is accessible", async (t) => {
    const page = await openPage(t, browser, daemon.url);
    for (const [name, path] of views) {
      await page.goto("about:blank");
      await page.goto(`${daemon.url}/#/${path}`);
      await drawn(page);
      await checkText(page, name);
      await checkAccess(page, name);
    }
  });

  await t.test("is accessible on a narrow, dark screen", async (t) => {
    const page = await openPage(t, browser, daemon.url, {
      viewport: { width: 360, height: 740 },
      colorScheme: "dark",
    });
    for (const [name, path] of views) {
      await visit(page, path);
      await checkAccess(page, name);
    }
  });

  await t.test("says so if what it names does not exist", async (t) => {
    const page = await openPage(t, browser, daemon.url);
    for (const path of ["features/f999", "models/m999", "models/m998/m999", "entity?term=x999"]) {
      await visit(page, path);
      assert.match(await page.innerText(".empty"), /99[89]/);
    }
    await visit(page, "constructor");
    assert.equal(await page.innerText("h1"), "There is no such page");
    // The policy is in force: not even a script of the page's own could write markup.
    await assert.rejects(
      page.evaluate(() => (document.body.innerHTML = "<i></i>")),
      /TrustedHTML/,
    );
  });

  await t.test("but completion is in a report, with no daemon and nothing to change", async (t) => {
    const { dir, file } = scratch(t);
    const report = ["--report", join(dir, "report.html"), "--json"];
    const found = JSON.parse(await facetry("discover", file("facts.tsv", facts), ...report));
    // The report has ids of its own: a daemon also spends some on its early results.
    const views = Object.entries(await everyView({ run: daemon.run, json: () => found }));
    await daemon.kill();
    const page = await openPage(t, browser, pathToFileURL(join(dir, "report.html")).href);
    for (const [name, path] of views.filter(([name]) => name !== "complete")) {
      await visit(page, path);
      await checkText(page, name);
      assert.equal(await page.locator("main button:not(.link), main input").count(), 0, name);
    }
    await page.keyboard.type('/"42\n');
    await page.getByRole("heading", { level: 1, name: `${MARKUP}42` }).waitFor();
  });
});
