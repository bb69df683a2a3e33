// What a user does on the page, and how the page follows the daemon.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { drawn, guild, launchBrowser, openPage, startDaemon, visit } from "./support.js";

const browser = await launchBrowser();
after(() => browser.close());

async function drop(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await page.locator(".dropzone").dispatchEvent("drop", { dataTransfer });
}

const stat = (page, name, figure) =>
  page.locator(".stat", { hasText: new RegExp(`^${name}${figure}$`) });

test("a session, from an empty daemon to an answered experiment", async (t) => {
  const daemon = await startDaemon(t);
  const page = await openPage(t, browser, daemon.url);
  const { keyboard } = page;

  await t.test("an empty daemon says how to add facts, and why it refuses a file", async () => {
    assert.match(await page.innerText("main"), /no facts yet.*facetry ingest/s);
    await drop(page, "bad.tsv", "a\tb\tc\nd\te\t\n");
    await page.getByText("Nothing was added. bad.tsv, line 2").waitFor();
    assert.deepEqual(await daemon.facts(), []);
  });

  await t.test("a dropped file is learnt from", async () => {
    await drop(page, "guild.tsv", guild());
    await page.getByText("guild.tsv: 308 new facts").waitFor();
    await stat(page, "Facts", 308).waitFor();
    const { bitsPerFact } = await daemon.settle();
    await page.locator(".bar .state", { hasText: "Settled" }).waitFor();
    await page.locator(".stat", { hasText: bitsPerFact.toFixed(2) }).waitFor();
    await page.getByRole("img", { name: /to [\d.]+ bits a fact/ }).waitFor();
  });

  const features = async () => (await daemon.json("features")).kinds[0].features;
  const [feature] = await features();

  await t.test("a feature is read", async () => {
    await page.getByRole("link", { name: "Features", exact: true }).click();
    await page.locator(`h3 a[href="#/features/${feature.id}"]`).click();
    await page.getByRole("heading", { level: 1, name: feature.name }).waitFor();
    const [value] = feature.values;
    const card = await page.locator(".part").first().innerText();
    for (const text of [
      value.name,
      value.hints[0].text,
      value.typical[0].label,
      `${value.size} members`,
    ]) {
      assert.ok(card.includes(text), `${text} in ${card}`);
    }
    const table = page.locator("figure").first();
    const cells = (await table.locator("tbody td").allInnerTexts()).map(
      (text) => Number(text) || 0,
    );
    assert.equal(
      await table.locator("figcaption small").innerText(),
      `${cells.reduce((a, b) => a + b)} facts`,
    );
  });

  await t.test("it is named and pinned by keyboard, while the facts change", async () => {
    await page.getByRole("button", { name: `Name ${feature.id}` }).press("Enter");
    await keyboard.type("way of");
    await daemon.run("name", feature.values[0].id, "elsewhere");
    await daemon.settle();
    await page.waitForResponse(/GetStatus/);
    await page.waitForResponse(/GetStatus/);
    await keyboard.type(" life\n");
    await page.getByRole("heading", { level: 1, name: "way of life" }).waitFor();
    await page.getByRole("heading", { name: "elsewhere" }).waitFor();
    await keyboard.press("Tab");
    await keyboard.press("Enter");
    await page.getByRole("button", { name: "Unpin" }).waitFor();
    const { name, pinned } = (await features()).find(({ id }) => id === feature.id);
    assert.deepEqual({ name, pinned }, { name: "way of life", pinned: true });
  });

  await t.test("an entity is found by keyboard", async () => {
    await keyboard.type("/p42\n");
    await page.getByRole("heading", { level: 1, name: "p42" }).waitFor();
    await drawn(page);
    assert.match(await page.innerText(".facts"), /lives_in\(x, _\)\s+Lyon/);
    assert.match(await page.locator(".memberships").first().innerText(), /way of life/);
  });

  await t.test("a tuple is completed, with suggestions and reasons", async () => {
    await daemon.settle();
    await visit(page, "complete");
    await page.getByRole("combobox", { name: "Predicate" }).pressSequentially("use");
    await page.getByRole("option", { name: /^uses/ }).waitFor();
    await keyboard.press("ArrowDown");
    await keyboard.press("Enter");
    await keyboard.type("p0\n");
    const best = page.locator(".ranking > li").first();
    assert.match(await best.innerText(), /\d+%\s+saw\s.*p0/s);
    await page.reload();
    assert.match(await best.innerText(), /\d+%\s+saw\s/);
  });

  await t.test(
    "missing and suspect facts are accepted and rejected, and that is undone",
    async () => {
      const judge = async (fact, button, outcome) => {
        const row = page.locator(".ranking > li", {
          has: page.locator(".claimed", { hasText: fact }),
        });
        await row.getByRole("button", { name: button }).click();
        await row.locator(".verdicts").getByText(outcome).waitFor();
        return (await daemon.facts()).includes(fact);
      };
      await visit(page, "missing?predicate=uses");
      assert.equal(await judge("uses(p0, saw)", "Accept", "Added"), true);
      assert.equal(await judge("uses(p0, saw)", "Undo", "Accept"), false);
      assert.equal(await judge("uses(p0, saw)", "Reject", "Rejected"), false);
      assert.doesNotMatch(await daemon.run("missing"), /uses\(p0, saw\)/);

      await daemon.settle();
      await visit(page, "suspect");
      assert.equal(await judge("uses(p1, saw)", "Reject", "Removed"), false);
      assert.equal(await judge("uses(p1, saw)", "Undo", "Accept"), true);
      assert.deepEqual((await daemon.json("status")).sources, [{ name: "default", facts: "308" }]);
    },
  );

  await t.test("an experiment is answered, and not asked again", async () => {
    await daemon.settle();
    await visit(page, "experiments?by=question");
    const before = await daemon.facts();
    const card = page.locator(".experiment").first();
    const instruction = await card.getByRole("heading").innerText();
    const question = page.locator(".experiment", {
      has: page.getByRole("heading", { name: instruction, exact: true }),
    });
    const [entity, choice] = [
      question.locator("header .term"),
      question.locator(".answers button").first(),
    ];
    const [term, label] = [await entity.innerText(), await choice.innerText()];
    await choice.click();
    await question.waitFor({ state: "detached" });
    const added = (await daemon.facts()).filter((fact) => !before.includes(fact));
    assert.match(added.join("\n"), new RegExp(`^\\w+\\(${term}, ${label.split(" ")[0]}\\)$`));
    await visit(page, "");
    await stat(page, "Facts", 309).waitFor();
  });

  await t.test("a daemon that has gone is reported, and one that is back is followed", async () => {
    await daemon.kill();
    const warning = page.getByRole("alert").getByText("The daemon is not answering");
    await warning.waitFor();
    assert.ok(await stat(page, "Facts", 309).isVisible());
    await daemon.start();
    await warning.waitFor({ state: "detached" });
    await drop(page, "more.pl", "wears(p60, cap).\n");
    await stat(page, "Facts", 310).waitFor();
  });
});

test("a daemon with tokens asks for one, and a read-only one cannot write", async (t) => {
  const args = ["--token", "pen", "--read-token", "lens", "--learners", "features"];
  const daemon = await startDaemon(t, { facts: guild(), args });
  const page = await openPage(t, browser, daemon.url);
  const unlock = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  };
  await unlock("guess");
  await page.getByText("The token is wrong").waitFor();
  await unlock("lens");
  await stat(page, "Facts", 308).waitFor();
  await drop(page, "more.pl", "wears(p60, cap).\n");
  await page.getByText("this token may only read").waitFor();
  await visit(page, "models");
  assert.match(await page.innerText("main"), /models learner is switched off/);
});
