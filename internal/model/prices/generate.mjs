// Writes table.json and LICENSE from a release of the npm package @pydantic/genai-prices:
//
//     node internal/model/prices/generate.mjs VERSION
//
// Then set PricesDate in ../table.go to the date that it prints.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

const providers = ["anthropic", "deepseek", "google", "openai", "openrouter", "zai"];
const fields = {
  input: "input_mtok",
  output: "output_mtok",
  cache_read: "cache_read_mtok",
  cache_write: "cache_write_mtok",
  cache_write_long: "cache_write_1h_mtok",
};

// A model with no token prices keeps its place, as unknown, unless its name says that it is free.
function tariff(model) {
  const periods = Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }];
  const implied = model.id.includes("embedding") ? { output_mtok: 0 } : {}; // a vector is not tokens
  const complete = periods.map(({ constraint, prices }) => ({ constraint, prices: { ...implied, ...prices } }));
  if (complete.every(({ prices }) => "input_mtok" in prices && "output_mtok" in prices)) return complete.flatMap(rates);
  return model.id.endsWith(":free") ? [{ input: 0, output: 0 }] : undefined;
}

// The source has tiers within each price; the table has one rate for each tier.
function rates({ constraint, prices }) {
  const starts = Object.values(fields).flatMap((field) => prices[field]?.tiers?.map((tier) => tier.start) ?? []);
  return [...new Set([0, ...starts])].sort((a, b) => a - b).map((above) => ({
    ...conditions(constraint),
    above: above || undefined,
    ...Object.fromEntries(Object.entries(fields).map(([ours, theirs]) => [ours, tier(prices[theirs], above)])),
  }));
}

function tier(price, above) {
  return price?.tiers ? (price.tiers.findLast((tier) => tier.start <= above)?.price ?? price.base) : price;
}

function conditions(constraint) {
  if (!constraint) return {};
  if (constraint.start_date) return { since: constraint.start_date };
  const hours = [constraint.start_time, constraint.end_time];
  if (!hours.every((time) => /^\d\d:\d\d:\d\dZ$/.test(time))) throw new Error(`unknown constraint ${JSON.stringify(constraint)}`);
  return { hours: hours.map((time) => time.slice(0, -1)) };
}

// Names are matched in lower case, and by Go's regular expressions, which have no look-ahead.
function forGo(key, value) {
  const excluded = value?.regex?.match(/^\^\(\?!(.*)\)$/);
  if (excluded) return { not: { regex: `^(?:${excluded[1]})` } };
  return ["equals", "starts_with", "ends_with", "contains"].includes(key) ? value.toLowerCase() : value;
}

const name = "@pydantic/genai-prices";
const version = process.argv[2];
if (!version) throw new Error("usage: node generate.mjs VERSION");
const source = `${name}@${version}`;
const date = JSON.parse(execFileSync("npm", ["view", source, "time", "--json"]))[version].slice(0, 10);

const scratch = mkdtempSync(join(tmpdir(), "prices-"));
execFileSync("npm", ["install", "--ignore-scripts", "--prefix", scratch, source]);
const installed = join(scratch, "node_modules", name);
const { findProvider } = createRequire(import.meta.url)(installed);

// One model a line, so that an update can be read as a diff.
const sections = providers.map((id) => {
  const lines = findProvider({ providerId: id }).models.map((model) => JSON.stringify({ match: model.match, tariff: tariff(model) }, forGo));
  return `"${id}":[\n${lines.join(",\n")}\n]`;
});
writeFileSync(new URL("table.json", import.meta.url), `{"source":"${source}","date":"${date}","providers":{\n${sections.join(",\n")}}}\n`);
copyFileSync(join(installed, "LICENSE"), new URL("LICENSE", import.meta.url));
rmSync(scratch, { recursive: true });
console.log(date);
