package rds.web.admin;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import rds.site.tasks.Document;
import rds.site.tasks.TaskStatus;
import rds.testing.Browser;
import rds.testing.TestSite;
import rds.testing.Web;

/** One site, one other server and one signed-in browser, for all the tests of a class. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BrowserSuite {
  Path folder;
  Browser browser;
  TestSite site;
  Web web;

  @BeforeAll
  void signIn(@TempDir Path temporary) {
    folder = temporary;
    browser = new Browser();
    web = new Web();
    site = new TestSite(folder.resolve("site")).serve();
    browser.signIn(site);
  }

  @AfterAll
  void stop() {
    if (browser != null) {
      browser.close();
      site.close();
      web.close();
    }
  }

  void open(String page) {
    browser.leave(() -> browser.driver.get(site.url("/admin/" + page)));
  }

  void open(Document document) {
    open(EditorState.path(document));
  }

  Document request(String name) {
    return site.site().documents().named(Document.Kind.REQUEST, name);
  }

  Document response(String name) {
    return site.site().documents().named(Document.Kind.RESPONSE, name);
  }

  TaskStatus taskStatus(String name) {
    return site.site().timetable().of(request(name).id()).orElseThrow();
  }

  /** Presses the button or link with these words, in the table's row that has that text. */
  void pressInRow(String text, String words) {
    browser.driver.executeScript("window.confirm = () => true");
    browser.leave(
        browser.driver.findElement(
                By.xpath(
                    "//tr[contains(., '%s')]//*[self::a or self::button][.='%s']"
                        .formatted(text, words)))
            ::click);
  }
}
