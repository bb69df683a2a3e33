// Real daemons on loopback, Chromium, and a small knowledge base with a known structure.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

/** Only keeps a failure from hanging. */
const DEADLINE_MS = 120_000;

const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("FACETRY_")),
);

export async function facetry(...args) {
  return (await promisify(execFile)(process.env.FACETRY_BIN, args, { env, maxBuffer: Infinity }))
    .stdout;
}

export function launchBrowser() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  assert.ok(executablePath, "there is no `chromium` on PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A folder that lasts as long as the test. `file` writes one in it, and gives its path. */
export function scratch(t) {
  const dir = mkdtempSync(join(tmpdir(), "facetry-browser-"));
  t.after(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  const file = (name, text) => {
    writeFileSync(join(dir, name), text);
    return join(dir, name);
  };
  return { dir, file };
}

/** A daemon on a free port, which lasts as long as the test. */
export async function startDaemon(t, { facts, args = [] } = {}) {
  let child;
  const daemon = {
    url: "http://127.0.0.1:0",
    /** Starts it, or starts it again on the same store and port. */
    async start(files = []) {
      const place = ["--data", join(dir, "store"), "--listen", new URL(daemon.url).host];
      child = spawn(
        process.env.FACETRY_BIN,
        ["serve", "--log", "error", ...place, ...args, ...files],
        { env, stdio: ["ignore", "pipe", "inherit"] },
      );
      for await (const line of createInterface(child.stdout))
        return (daemon.url = line.match(/http:\S+/)[0]);
      assert.fail("the daemon did not start");
    },
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
    run: (...words) => facetry(...words, "--server", daemon.url),
    json: async (...words) => JSON.parse(await daemon.run(...words, "--json")),
    settle: () => daemon.json("status", "--wait"),
    /** Each as `predicate(a, b)`. */
    async facts() {
      const lines = (await daemon.run("facts", "--json")).split("\n").filter(Boolean);
      return lines
        .map((line) => JSON.parse(line))
        .map(({ predicate, args }) => `${predicate}(${args.join(", ")})`);
    },
  };
  t.after(daemon.kill);
  const { dir, file } = scratch(t);
  await daemon.start(facts ? [file("facts.tsv", facts)] : []);
  return daemon;
}

/** A page that fails its test on a script error, a breach of its policy, or a request to another site. */
export async function openPage(t, browser, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const [page, faults] = [await context.newPage(), []];
  page.setDefaultTimeout(DEADLINE_MS);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    "request",
    (request) =>
      request.url().startsWith(url) ||
      request.url().startsWith("data:") ||
      faults.push(request.url()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  await drawn(page);
  return page;
}

export function drawn(page) {
  return page.locator("main:has(.view):not(:has([aria-busy]))").waitFor();
}

/** Goes to the view at `#/path`, and waits until all of it is drawn. */
export async function visit(page, path) {
  await page.evaluate(
    (hash) =>
      location.hash === hash ||
      new Promise((resolve) => {
        addEventListener("hashchange", () => resolve(), { once: true });
        location.hash = hash;
      }),
    `#/${path}`,
  );
  await drawn(page);
}

/** The address of one view of each sort, with the first ids that the daemon has. */
export async function everyView(daemon) {
  const { kinds } = await daemon.json("features");
  const { models } = await daemon.json("models");
  const kind = kinds.find(({ features }) => features.length > 1) ?? kinds[0];
  const [feature, other = feature] = kind.features;
  const second = models.find((model, index) => models[index - 1]?.kind === model.kind);
  const { term } = kind.typical[0];
  const { predicate, args } = JSON.parse(
    (await daemon.run("facts", "--json", "--term", term)).split("\n")[0],
  );
  const pattern = [
    ["predicate", predicate],
    ...args.map((arg) => ["arg", arg === term ? arg : ""]),
  ];
  return {
    overview: "",
    features: "features",
    kind: `features/${kind.id}`,
    feature: `features/${feature.id}`,
    value: `features/${feature.values[1].id}`,
    crossed: `features/${feature.id}/${other.id}`,
    entity: `entity?${new URLSearchParams({ term })}`,
    complete: `complete?${new URLSearchParams(pattern)}`,
    missing: "missing",
    suspect: "suspect",
    models: "models",
    model: `models/${models[0].id}`,
    compared: `models/${models[models.indexOf(second) - 1].id}/${second.id}`,
    experiments: "experiments",
  };
}

/**
 * Sixty people in two trades and two towns, independently. A trade decides three predicates, and a
 * town three others. Every seventh fact is left out, `p0 uses saw` is one of them, and `p1 uses saw`
 * is wrong.
 */
export function guild(name = (person) => `p${person}`) {
  const trades = [
    { uses: "saw", works_with: "wood", wears: "apron" },
    { uses: "oven", works_with: "flour", wears: "cap" },
  ];
  const towns = [
    { lives_in: "Leeds", speaks: "English", drinks: "tea" },
    { lives_in: "Lyon", speaks: "French", drinks: "wine" },
  ];
  const facts = Array.from({ length: 60 }, (_, person) =>
    Object.entries({ ...trades[person % 2], ...towns[(person >> 1) % 2] }).map((pair) =>
      [name(person), ...pair].join("\t"),
    ),
  );
  const known = facts.flat().filter((_, index) => index % 7);
  return known.join("\n").replace(`${name(1)}\tuses\toven`, `${name(1)}\tuses\tsaw`) + "\n";
}
