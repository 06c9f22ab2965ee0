package rds.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium, which finds things by the words that a person sees. */
public final class Browser implements AutoCloseable {
  /** Tests take turns with one, since its start costs more than most of them. */
  private static ChromeDriver shared;

  public final ChromeDriver driver;

  /** Skips the test where Chromium is missing, except in CI. */
  public Browser() {
    driver = shared();
    driver.manage().logs().get("browser"); // Reading empties it.
  }

  private static synchronized ChromeDriver shared() {
    if (shared == null) {
      shared = start();
      Runtime.getRuntime().addShutdownHook(new Thread(shared::quit));
    }
    return shared;
  }

  private static ChromeDriver start() {
    ChromeOptions options = new ChromeOptions().setBinary(program("chromium"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-dev-shm-usage",
        "--window-size=1280,900");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // Chromium does not start as root with it.
    }
    options.setCapability("goog:loggingPrefs", Map.of("browser", "WARNING"));
    ChromeDriver driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(program("chromedriver"))
                .build(),
            options);
    driver.manage().timeouts().implicitlyWait(Duration.ofSeconds(10));
    return driver;
  }

  private static File program(String name) {
    return Servers.require(name, name).toFile();
  }

  /** Takes the site's first invitation, as "ada", by keyboard alone. */
  public void signIn(TestSite site) {
    driver.get(site.url(site.site().invitations().first().orElseThrow()));
    leave(
        () ->
            driver
                .switchTo()
                .activeElement()
                .sendKeys(
                    "ada", Keys.TAB, Visitor.PASSWORD, Keys.TAB, Visitor.PASSWORD, Keys.ENTER));
  }

  public WebElement find(String css) {
    return driver.findElement(By.cssSelector(css));
  }

  /** Follows the link or button with these words, and waits for the next page. */
  public void click(String words) {
    leave(driver.findElement(By.xpath("(//a|//button)[normalize-space()='" + words + "']"))::click);
  }

  public void leave(Runnable action) {
    driver.executeScript("window.left = true");
    action.run();
    await()
        .ignoreExceptions()
        .until(
            () ->
                (Boolean)
                    driver.executeScript(
                        "return !window.left && document.readyState == 'complete'"));
  }

  /** The same for a button that first asks whether it is meant. */
  public void confirm(String words) {
    driver.executeScript("window.confirm = () => true");
    click(words);
  }

  public String text() {
    return find("body").getText();
  }

  public String value(String label) {
    return field(label).getDomProperty("value");
  }

  public WebElement field(String label) {
    return driver.findElement(
        By.xpath("//label[starts-with(normalize-space(), '" + label + "')]/input"));
  }

  public void type(String label, String text) {
    field(label).clear();
    field(label).sendKeys(text);
  }

  /** Replaces the editor's text in one stroke, as pasting does. */
  public void paste(String xml) {
    driver.executeScript("arguments[0].focus(); arguments[0].select()", find("textarea"));
    driver.executeCdpCommand("Input.insertText", Map.of("text", xml));
  }

  public void awaitText(String words) {
    await()
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(find("body").getText()).contains(words));
  }

  /** Leaves only a blank tab, and no cookie. */
  @Override
  public void close() {
    driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    Set<String> used = driver.getWindowHandles();
    String blank = driver.switchTo().newWindow(WindowType.TAB).getWindowHandle();
    used.forEach(tab -> driver.switchTo().window(tab).close());
    driver.switchTo().window(blank);
  }
}
