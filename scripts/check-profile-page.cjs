// Opens the page that `grimsey profile show --html` made of the sample app's rules, and uses it.
// Usage: node check-profile-page.cjs CHROMIUM PAGE
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function check(page, url) {
  const requests = [];
  const errors = [];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => errors.push(message.text()));
  await page.goto(url);

  const rows = (table) => page.locator(`#${table} tbody tr:visible`);
  const cells = (row) => row.locator("th, td").allInnerTexts();
  assert.equal(await page.locator("h1").innerText(), "<i>rules.txt", "a name must stay text");
  assert.deepEqual((await cells(rows("dex").nth(1))).slice(0, 6), ["classes2.dex", "", "44.4%", "1", "3", "9"]);
  assert.deepEqual(await rows("packages").locator("th").allInnerTexts(), ["shop"]);
  assert.deepEqual(await rows("sites").locator(".state").allInnerTexts(), ["polymorphic", "megamorphic", "missing-types"]);

  const width = async (selector) => (await rows("dex").nth(1).locator(selector).boundingBox()).width;
  assert.ok(Math.abs((await width(".other")) / (await width(".bar div")) - 3 / 9) < 0.01, "a bar must be drawn to scale");

  await page.fill("#filter", "shop.hexagon");
  await page.getByRole("button", { name: "shop" }).click();
  await page.getByRole("button", { name: "shop.Hexagon" }).click();
  assert.deepEqual(await rows("packages").locator("th").allInnerTexts(), ["shop", "shop.Hexagon", "<init>()V", "area()I"]);
  assert.equal((await cells(rows("packages").nth(2))).at(-1), "8", "a method must have its size");
  assert.equal((await cells(rows("sites"))).at(-1), "shop.Square shop.Hexagon");
  assert.equal(await rows("sites").count(), 1);
  await page.fill("#filter", "");

  await page.setViewportSize({ width: 380, height: 800 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page must fit a phone");
  assert.deepEqual(requests, [url], "the page must be self-contained");
  assert.deepEqual(errors, []);
}

async function main([executablePath, file]) {
  const browser = await chromium.launch({ executablePath });
  try {
    await check(await browser.newPage(), pathToFileURL(file).href);
    console.log("the page works");
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
