package rds.web.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static rds.testing.TestSite.members;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.interactions.Actions;
import rds.database.Address;
import rds.remote.Credential;
import rds.remote.Remote;
import rds.site.access.Account;
import rds.site.history.RunHistory;
import rds.site.history.RunRecord;
import rds.site.store.Setting;
import rds.site.tasks.Document;
import rds.testing.TestSite;
import rds.testing.Visitor;
import rds.testing.Web;

/** A form does what it says, once, and loses nothing. */
class FormsBrowserTest extends BrowserSuite {
  private static final String ONE = "<Task><SyncTable><SQL>SELECT 1 AS n</SQL></SyncTable></Task>";

  @Test
  void enterInAPreviewsParameterOnlyPreviews() {
    String xml =
        "<Task><Parameter><Name>shop</Name></Parameter><SyncTable><SQL>SELECT 'old ' || :shop AS s</SQL></SyncTable></Task>";
    site.response("Shops", xml);
    open(response("Shops"));
    browser.paste(xml.replace("old", "unsaved"));
    browser.leave(() -> browser.find("[name='parameter.shop']").sendKeys("north", Keys.ENTER));
    assertThat(browser.find("#preview").getText()).contains("unsaved north");
    assertThat(browser.find("#preview").getRect().y)
        .isGreaterThan(browser.find(".editor").getRect().y);
    assertThat(response("Shops").xml()).isEqualTo(xml);
  }

  @Test
  void aRemovedTasksRunWritesNothing() {
    CountDownLatch rest = new CountDownLatch(1);
    String url =
        web.on("/slow", Web.pausing(TestSite.streamStart("late@x=L"), rest, TestSite.streamEnd(1)));
    site.request("Slow", members(url, ""));
    Document task = request("Slow");
    open(task);
    browser.click("Run now");
    open(task);
    browser.confirm("Remove this request task");
    assertThat(site.site().runs().list(new RunHistory.Filter(null, null, null, 1)))
        .extracting(RunRecord::name, RunRecord::status)
        .containsExactly(tuple("Slow", RunRecord.Status.CANCELLED));
    rest.countDown();
    assertThat(site.column("SELECT Name FROM ccMembers WHERE Email = 'late@x'")).isEmpty();
  }

  @Test
  void whatIsLeftBlankInARemoteStays() {
    site.okPiped("token", "remote", "add", web.url("/hq"), "--name", "hq", "--token-file", "-");
    open("remotes");
    browser.type("URL prefix", web.url("/hq"));
    browser.click("Save");
    browser.type("URL prefix", web.url("/other"));
    browser.type("Short name", "HQ");
    browser.click("Save");
    assertThat(browser.text()).contains("already belongs to the remote " + web.url("/hq"));

    pressInRow("/hq", "Edit");
    browser.type("URL prefix", web.url("/moved"));
    browser.click("Save");
    assertThat(site.site().remotes().all())
        .containsExactly(
            new Remote(URI.create(web.url("/moved")), "hq", new Credential.Bearer("token"), null));
    pressInRow("/moved", "Edit");
    browser.field("Clear the stored one").click();
    browser.click("Save");
    assertThat(site.site().remotes().named("hq").credential()).isNull();
  }

  @Test
  void aDatabaseIsReplacedOnlyByOneThatAnswers() {
    String working = "jdbc:sqlite:" + site.home.defaultDatabase();
    Path mistyped = folder.resolve("mistyped.db");
    site.okPiped("pw", "database", "add", "shop", working, "--password-file", "-");
    open("databases");
    pressInRow("shop", "Edit");
    browser.type("JDBC URL", "jdbc:sqlite:" + mistyped);
    browser.click("Save and test");
    assertThat(browser.text()).contains("Nothing was saved", "There is no file " + mistyped);
    assertThat(mistyped).doesNotExist();
    assertThat(address("shop")).isEqualTo(new Address(working, null, "pw"));

    browser.field("Create the SQLite file").click();
    browser.click("Save and test");
    assertThat(address("shop")).isEqualTo(new Address("jdbc:sqlite:" + mistyped, null, "pw"));
    assertThat(mistyped).exists();

    browser.type("Name", "SHOP");
    browser.type("JDBC URL", working);
    browser.click("Save and test");
    assertThat(browser.find("[role=alert]").getText())
        .contains("\"shop\" already", "Edit the database");
    assertThat(address("shop").url()).endsWith("mistyped.db");
  }

  private Address address(String database) {
    return site.site().databases().list().stream()
        .filter(each -> each.name().equals(database))
        .findFirst()
        .orElseThrow()
        .address();
  }

  @Test
  void theWebhookOutlivesAnEmptySaveAndCanBeTested() {
    String url = web.on("/hook", Web.reply(204, ""));
    site.ok("setting", "set", "webhook", url);
    open("settings");
    browser.leave(() -> browser.find("#webhook").sendKeys(Keys.ENTER));
    assertThat(site.site().settings().text(Setting.WEBHOOK)).contains(url);
    browser.click("Send a test");
    assertThat(web.last().body()).contains("\"test\"");
    open("settings");
    assertThat(browser.text()).containsPattern("Last result.*answered 204");
    browser.confirm("Remove the webhook");
    assertThat(site.site().settings().text(Setting.WEBHOOK)).isEmpty();
  }

  @Test
  void theStaleOneOfTwoTabsIsRefusedAndLosesNothing() {
    String xml = members(web.url("/first"), "");
    site.request("Twice", xml);
    open(request("Twice"));
    String stale = browser.driver.getWindowHandle();
    browser.driver.switchTo().newWindow(WindowType.TAB);
    open(request("Twice"));
    browser.paste(xml.replace("first", "newer"));
    browser.field("Enabled").click();
    browser.click("Save");
    browser.driver.close();

    browser.driver.switchTo().window(stale);
    String typed = xml.replace("first", "mine");
    browser.paste(typed);
    browser.click("Preview changes");
    browser.click("Save");
    assertThat(browser.driver.findElements(By.tagName("mark")))
        .extracting(mark -> mark.getText())
        .containsExactly("dis", "en", "newer", "mine");
    assertThat(browser.find("textarea").getDomProperty("value")).isEqualTo(typed);
    assertThat(request("Twice").xml()).contains("newer");
    assertThat(request("Twice").enabled()).isFalse();
    browser.click("Save");
    assertThat(request("Twice").xml()).isEqualTo(typed);

    site.ok("task", "remove", "Twice");
    browser.click("Save");
    assertThat(browser.text()).contains("was removed after you opened it");
    assertThat(browser.find("textarea").getDomProperty("value")).isEqualTo(typed);
    assertThat(site.site().documents().find(Document.Kind.REQUEST, "Twice")).isEmpty();
  }

  @Test
  void aDoubleClickShowsTheLiveSecret() {
    site.response("Granted", ONE);
    open(response("Granted"));
    browser.type("Account", "branch");
    sendTwice("form[action$='/grant']");
    String granted = browser.find("#token").getText();
    assertThat(site.site().accounts().withToken(granted).map(Account::name)).contains("branch");

    open("accounts?account=branch");
    browser.type("Hours of grace", "0");
    List<String> answers = sendTwice("#rotate");
    String rotated = browser.find("#secret").getText();
    assertThat(site.site().accounts().withToken(rotated).map(Account::name)).contains("branch");
    assertThat(answers).allSatisfy(html -> assertThat(html).contains(rotated));
    assertThat(site.site().accounts().withToken(granted)).isEmpty();
  }

  /** As a double click does with no script: the browser shows only the last of its answers. */
  @SuppressWarnings("unchecked")
  private List<String> sendTwice(String form) {
    List<String> unseen =
        (List<String>)
            browser.driver.executeScript(
                """
                const form = arguments[0];
                const send = () => fetch(form.action,
                    {method: 'POST', body: new URLSearchParams(new FormData(form))});
                return Promise.all([send(), send()].map(async answer => (await answer).text()));
                """,
                browser.find(form));
    browser.leave(
        () -> new Actions(browser.driver).doubleClick(browser.find(form + " button")).perform());
    return unseen;
  }

  @Test
  void aRefusedFormKeepsItsChoices() {
    site.ok("account", "add", "zeta");
    open("accounts?account=zeta");
    browser.type("Hours of grace", "99999");
    browser.click("Show a new token");
    assertThat(browser.text()).contains("Give a grace");
    assertThat(browser.find("select").getDomProperty("value")).isEqualTo("zeta");
    assertThat(browser.value("Hours of grace")).isEqualTo("99999");

    browser.type("Name", "zeta");
    browser.field("An admin").click();
    browser.click("Add and show its token");
    assertThat(browser.field("An admin").isSelected()).isTrue();
    assertThat(browser.text()).contains("Give it a new token").doesNotContain("rds account");
  }

  @Test
  void sqlTheNameAndTheLinkOutliveASignIn() {
    open("sql");
    browser.paste("SELECT 'typed'");
    browser.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    browser.click("Run");
    browser.click("Back to the form");
    browser.type("Name", "ada");
    browser.type("Password", "a wrong password");
    browser.click("Sign in");
    assertThat(browser.value("Name")).isEqualTo("ada");
    browser.type("Password", Visitor.PASSWORD);
    browser.click("Sign in");
    assertThat(browser.find("textarea").getDomProperty("value")).isEqualTo("SELECT 'typed'");
  }

  @Test
  void mistakesAreRefusedWhenSaved() {
    open("responses/new");
    browser.type("Name", "Keyed");
    browser.paste(
        "<Task>\n<SyncTable>\n<Name>ccMembers</Name>\n<Key>Emial</Key>\n</SyncTable></Task>");
    browser.click("Save");
    assertThat(browser.find("[role=alert]").getText()).contains("Line 4", "\"Email\"");
    assertThat(site.site().documents().find(Document.Kind.RESPONSE, "Keyed")).isEmpty();

    open("settings");
    browser.type("tls-key", site.home.key().toString());
    browser.click("Save both");
    assertThat(browser.text()).contains("Set both");
    assertThat(site.site().settings().text(Setting.TLS_KEY)).isEmpty();

    site.response("Linked", ONE);
    site.ok("setting", "set", "url", "https://example.org/later");
    open(response("Linked"));
    assertThat(browser.find("#URL").getText()).isEqualTo(site.url("/RDSResponder?task=Linked"));
    site.ok("setting", "unset", "url");

    site.ok("account", "add", "bo", "--admin");
    open(site.ok("account", "invite", "bo").replaceFirst(".*/admin/", ""));
    browser.type("Password", Visitor.PASSWORD);
    browser.type("The password again", Visitor.PASSWORD + "!");
    browser.click("Save and sign in");
    assertThat(browser.text()).contains("The two passwords differ");
  }

  @Test
  void thoseAffectedAreNamedFirst() {
    site.ok("database", "add", "used", "jdbc:sqlite:" + site.home.defaultDatabase());
    site.ok("account", "add", "reader");
    site.response(
        "Uses",
        "<Task><Database>used</Database><SyncContent><Name>People</Name></SyncContent></Task>",
        "reader");
    open(site.site().documents().named(Document.Kind.CONTENT, "People"));
    browser.confirm("Remove this content");
    assertThat(browser.find("[role=alert]").getText()).contains("the response task Uses");
    assertThat(site.site().documents().find("People")).isPresent();

    open(response("Uses"));
    browser.type("Name", "Renamed");
    browser.click("Save");
    assertThat(browser.find("[role=alert]").getText()).contains("the account reader");
    browser.field("Rename it all the same").click();
    browser.click("Save");

    open("databases");
    pressInRow("used", "Remove");
    assertThat(browser.find("[role=alert]").getText()).contains("the response task Renamed");
    assertThat(site.ok("database", "list")).contains("used");
    browser.click("Remove it all the same");
    assertThat(site.ok("database", "list")).doesNotContain("used");
    assertThat(site.rds("task", "remove", "Renamed").err()).contains("the account \"reader\"");
  }

  @Test
  void aCopyIsANewTaskWithTheSameSchedule() {
    site.request("Original", members(web.url("/copied"), ""), "--cron", "0 6 1 1 *");
    open(request("Original"));
    browser.click("Copy the task");
    browser.click("Save");
    assertThat(request("Copy of Original").xml()).isEqualTo(request("Original").xml());
    assertThat(taskStatus("Copy of Original").schedule())
        .isEqualTo(taskStatus("Original").schedule());
  }
}
