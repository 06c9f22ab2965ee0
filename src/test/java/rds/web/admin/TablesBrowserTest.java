package rds.web.admin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import rds.testing.TestSite;

/** From ticked tables at one site to a whole copy at another, with no XML typed. */
class TablesBrowserTest extends BrowserSuite {
  private String editor() {
    return browser.find("textarea").getDomProperty("value");
  }

  private void tick(String table) {
    browser.find("[aria-label='Choose " + table + "']").click();
  }

  @Test
  void servesTheTickedTablesAndConnectsAnotherSite() {
    site.database()
        .sql(
            "CREATE TABLE shops (id INT PRIMARY KEY)",
            "CREATE TABLE visits (shop INT REFERENCES shops)",
            "INSERT INTO shops VALUES (1)",
            "INSERT INTO visits VALUES (1), (1)");
    site.ok("track", "shops");
    open("databases/tables");
    browser.click("Serve the ticked tables");
    assertThat(browser.text()).contains("No table is ticked");
    tick("shops");
    tick("visits");
    browser.click("Serve the ticked tables");
    assertThat(editor()).contains("<Include>shops, visits</Include>", "<Track>*</Track>");
    browser.click("Save");
    site.ok("grant", "Tables", "anonymous");
    browser.click("Connect another site");
    String request = browser.find("#task").getDomProperty("textContent");
    try (TestSite branch = new TestSite(folder.resolve("branch"))) {
      branch.okPiped(request, "run", "-");
      assertThat(branch.column("SELECT shop FROM visits")).containsExactly("1", "1");
    }
  }

  @Test
  void servesAndFillsAllTables() {
    open("databases/tables");
    browser.click("Serve all");
    assertThat(editor()).contains("<SyncDatabase>").doesNotContain("<Include>");
    open("databases/tables");
    browser.click("Fill all");
    browser.type("That task", "hq:?task=Shop");
    browser.click("Write the task");
    assertThat(editor()).contains("<SyncDatabase>", "hq:?task=Shop").doesNotContain("<Include>");
    open("databases/tables");
    tick("ccMembers");
    browser.click("Fill the ticked tables");
    browser.type("That task", "hq:?task=Shop");
    browser.click("Write the task");
    assertThat(editor()).contains("<Include>ccMembers</Include>", "<CreateTable>true");
  }
}
