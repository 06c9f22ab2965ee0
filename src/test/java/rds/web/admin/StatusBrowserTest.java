package rds.web.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static rds.testing.TestSite.members;

import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.Rectangle;
import rds.site.history.RunHistory;
import rds.site.history.RunRecord;
import rds.site.tasks.TaskStatus;
import rds.testing.TestSite;
import rds.testing.Web;

/** Pages tell how things stand now, in full, and what to do about it. */
class StatusBrowserTest extends BrowserSuite {
  @Test
  void theFocusStaysOnItsTaskAcrossARefresh() {
    for (String name : new String[] {"Down A", "Down B"}) {
      site.request(name, members(web.url("/absent"), ""));
      site.rds("run", name);
    }
    open("");
    String button = "form[action='requests/" + request("Down B").id() + "/run'] button";
    browser.driver.executeScript(
        "arguments[0].focus(); window.was = arguments[0]", browser.find(button));
    await().until(() -> (Boolean) browser.driver.executeScript("return !was.isConnected"));
    browser.leave(() -> browser.driver.switchTo().activeElement().sendKeys(Keys.ENTER));
    assertThat(browser.find("h1").getText()).isEqualTo("Sync of Down B");
  }

  @Test
  void deletesCanBeAllowedWithoutAReload() {
    site.db().execute("CREATE TABLE guarded AS SELECT 'old' AS Email, 'Old' AS Name");
    CountDownLatch rest = new CountDownLatch(1);
    String url = web.on("/none", Web.pausing(TestSite.streamStart(), rest, TestSite.streamEnd(0)));
    site.request(
        "Guarded",
        members(url, "<DeleteMissing>true</DeleteMissing>").replace("ccMembers", "guarded"));
    open(request("Guarded"));
    browser.click("Run now");
    rest.countDown();
    browser.awaitText("Run, allowing deletes");
    browser.confirm("Run, allowing deletes");
    browser.awaitText("1 row of guarded deleted");
  }

  @Test
  void aMendedTaskRunsAndAnUndoneRunSaysSo() {
    site.request("Mended", members(web.url("/absent"), ""), "--every", "60");
    await().until(() -> taskStatus("Mended").failures() > 0);
    site.ok("task", "disable", "Mended");
    open(request("Mended"));
    assertThat(browser.find("#task-status").getText()).contains("Disabled", "status 404");
    site.ok("task", "enable", "Mended");
    await().until(() -> taskStatus("Mended").failures() > 1);

    open(request("Mended"));
    browser.paste(members(web.on("/mended", TestSite.stream("m@x=Mo")), ""));
    browser.click("Save");
    assertThat(browser.find("#task-status").getText()).doesNotContain("404");
    await().until(() -> taskStatus("Mended").state() == TaskStatus.State.OK);

    RunRecord run = taskStatus("Mended").last();
    site.ok("undo", Long.toString(run.id()));
    open("runs/" + run.id());
    assertThat(browser.text()).contains("was undone by run").doesNotContain("Done.", "Undo");
  }

  @Test
  void aGeneratedTaskDeletesOnlyIfThatIsChosen() {
    String url = web.on("/proposed", "<l><e id='1'/><e id='2'/></l>");
    for (boolean deleting : new boolean[] {false, true}) {
      open("start/url");
      browser.type("The feed", url);
      if (deleting) {
        browser.field("Delete rows").click();
      }
      browser.click("Read the feed");
      assertThat(browser.find("[name=xml]").getDomProperty("value"))
          .contains("<DeleteMissing>" + deleting + "<");
    }
  }

  @Test
  void aLiveTaskSaysHowItReallyRuns() {
    site.request("Polled", members(web.on("/plain", TestSite.stream("p@x=Po")), ""), "--live");
    site.db().execute("CREATE TABLE followed (Email TEXT PRIMARY KEY, Name TEXT)");
    site.ok("track", "followed");
    site.response(
        "Followed",
        "<Task><SyncTable><Name>followed</Name><Key>Email</Key><Track>followed</Track></SyncTable></Task>",
        "anonymous");
    site.request("Live", members(site.url("/RDSResponder?task=Followed"), ""), "--live");
    await().until(() -> site.site().timetable().isPolled(request("Polled").id()));
    await().until(() -> taskStatus("Live").last() != null);
    open(request("Polled"));
    assertThat(browser.find("#pace").getText()).contains("every minute", "<Track>");
    open(request("Live"));
    assertThat(browser.find("#pace").getText()).contains("It runs live");
    site.ok("task", "remove", "Live");
    site.ok("task", "remove", "Polled");
  }

  @Test
  void everyChangedAndBadRowIsInReach() {
    String longText = "x".repeat(300);
    site.db()
        .execute("CREATE TABLE many (Email TEXT PRIMARY KEY, Name TEXT CHECK (Name <> 'bad'))");
    site.db().update("INSERT INTO many VALUES ('good120', ?)", longText + "old" + longText);
    String[] rows =
        IntStream.range(0, 466)
            .mapToObj(
                i ->
                    i > 120
                        ? "bad" + i + "=bad"
                        : "good" + i + "=" + (i < 120 ? "=1+\"1\"" : longText + "new" + longText))
            .toArray(String[]::new);
    site.request(
        "Many",
        members(web.on("/many", TestSite.stream(rows)), "<BadRows>Skip</BadRows>")
            .replace("ccMembers", "many"));
    site.rds("run", "Many");
    long run =
        site.site()
            .runs()
            .list(new RunHistory.Filter(request("Many").id(), null, null, 1))
            .get(0)
            .id();

    open("runs/" + run);
    assertThat(browser.text()).contains("1 to 50 of 466 rows");
    browser.click("345 rows of many bad");
    browser.click("Last");
    assertThat(browser.text()).contains("301 to 345 of 345 rows");
    browser.click("All");
    browser.leave(() -> browser.find("[name=search]").sendKeys("GOOD120", Keys.ENTER));
    assertThat(browser.text()).contains("1 row found, among 466");
    assertThat(browser.find("del mark").getText()).isEqualTo("old");
    assertThat(browser.find("ins mark").getText()).isEqualTo("new");

    String csv =
        (String)
            browser.driver.executeScript(
                "return fetch(arguments[0]).then(answer => answer.text())",
                "runs/" + run + "/rows.csv");
    assertThat(csv.lines())
        .hasSize(1 + 466)
        .contains("\"many\",\"inserted\",\"Email=\"\"good7\"\"\",,\"Name\",,\"'=1+\"\"1\"\"\"")
        .anyMatch(line -> line.contains(longText + "new" + longText))
        .anyMatch(line -> line.contains("bad465"));

    open("databases/rows?database=default&table=many&search=good99");
    assertThat(browser.text()).contains("1 row found, among 121");
  }

  @Test
  void aCureIsALinkOnAPageAndACommandOnATerminal() {
    site.request("Locked", members(web.on("/locked", Web.reply(401, "")), ""));
    assertThat(site.rds("run", "Locked").err()).contains("rds remote add");
    open(request("Locked"));
    assertThat(browser.text()).contains("status 401").doesNotContain("rds remote");
    browser.click("Store its token, or another secret");
    assertThat(browser.value("URL prefix")).isEqualTo(web.url("/locked"));

    assertThat(site.rds("task", "propose", "localhost:" + web.port() + "/x").err())
        .contains("must start with http://");
    assertThat(
            site.piped(members(site.url("/"), "<CreateTable>true</CreateTable>"), "run", "-").err())
        .contains("a web page", "/RDSResponder?task=");
  }

  @Test
  void onAPhoneTheSectionsAreBehindOneButton() {
    browser.driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 375, "height", 700, "deviceScaleFactor", 1, "mobile", false));
    try {
      open("settings");
      assertThat(browser.find("#sections").isDisplayed()).isFalse();
      Rectangle brand = browser.find(".brand").getRect();
      assertThat(browser.find(".menu").getRect().x).isGreaterThanOrEqualTo(brand.x + brand.width);
      browser.find(".menu").click();
      browser.click("Databases");
      assertThat(
              browser.driver.executeScript(
                  "return document.documentElement.scrollWidth > innerWidth"))
          .isEqualTo(false);
    } finally {
      browser.driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }
  }
}
