package rds.web.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import rds.testing.Engine;
import rds.testing.Link;

class ConflictsBrowserTest extends BrowserSuite {
  private static final String ROWS = "SELECT id, name FROM guests ORDER BY id";

  @Test
  void eachConflictOrAllAreSettledWithOneClick() {
    try (Link office = new Link(Engine.SQLITE)) {
      holdConflicts(office);
      open("");
      assertThat(browser.text()).contains("Rows of guests are held by conflicts");
      browser.leave(browser.find("#overview a[href=conflicts]")::click);
      assertThat(sides("id=1")).containsExactly("Ada", "<b>Ada</b> & co", "Ada Lovelace");
      assertThat(sides("id=3")).containsExactly("name=\"Cy\"", "name=\"Cyril\"", "No row");
      List<WebElement> values = card("id=1").findElements(By.cssSelector(".sides > div"));
      assertThat(values.stream().map(side -> side.getRect().y).distinct()).hasSize(1);

      browser.driver.executeCdpCommand(
          "Emulation.setDeviceMetricsOverride",
          Map.of("width", 375, "height", 1400, "deviceScaleFactor", 1, "mobile", true));
      assertThat((Long) browser.driver.executeScript("return document.documentElement.scrollWidth"))
          .isLessThanOrEqualTo(375);
      browser.leave(card("id=1").findElement(By.cssSelector("[value=local]"))::click);
      assertThat(browser.text()).contains("keeps the local side of 1 conflict", "2 conflicts");
      browser.confirm("Keep all from source");
      assertThat(browser.text()).contains("No conflict is held");

      site.ok("run", "Guests");
      assertThat(office.source.rows(ROWS)).containsExactly("1|<b>Ada</b> & co", "2|Benjamin");
      assertThat(site.database().rows(ROWS)).isEqualTo(office.source.rows(ROWS));
      open("runs/3");
      assertThat(browser.text()).contains("lost", "Ada Lovelace");
    }
  }

  private void holdConflicts(Link office) {
    office.account = "shop";
    office.source.sql(
        "CREATE TABLE guests (id INT PRIMARY KEY, name TEXT)",
        "INSERT INTO guests VALUES (1, 'Ada'), (2, 'Ben'), (3, 'Cy')");
    String url =
        office.serve(
            "t",
            "<SyncTable><Name>guests</Name><Key>id</Key><AllowInsert>guests</AllowInsert><AllowUpdate>guests</AllowUpdate></SyncTable>");
    String rules =
        "<CreateTable>true</CreateTable><DeleteMissing>true</DeleteMissing><WriteBack>Insert, Update</WriteBack>";
    site.request("Guests", "<Task>" + Link.step(url, "guests", "id", rules) + "</Task>");
    site.ok("run", "Guests");
    office.source.sql(
        "UPDATE guests SET name = CASE id WHEN 1 THEN 'Ada Lovelace' ELSE 'Benjamin' END",
        "DELETE FROM guests WHERE id = 3");
    site.database()
        .sql(
            "UPDATE guests SET name = CASE id WHEN 1 THEN '<b>Ada</b> & co' WHEN 2 THEN '%s' ELSE 'Cyril' END"
                .formatted("Ben".repeat(60)));
    assertThat(site.rds("run", "Guests").status()).isEqualTo(3);
  }

  private WebElement card(String key) {
    return browser.driver.findElement(By.xpath("//form[.//h2[contains(., '" + key + "')]]"));
  }

  private List<String> sides(String key) {
    return card(key).findElements(By.cssSelector("dd.words")).stream()
        .map(WebElement::getText)
        .toList();
  }
}
