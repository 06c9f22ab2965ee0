package rds;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xmlunit.assertj3.XmlAssert;
import rds.testing.Engine;
import rds.testing.Program;
import rds.testing.TestDb;
import rds.testing.TestSite;

/** The plain jar, used as docs/library.md shows. */
class LibraryIT {
  private static final Pattern BROUGHT =
      Pattern.compile(
          "(jspecify|spring-(jdbc|tx|core|beans)|commons-logging|HikariCP|slf4j-api|woodstox-core|stax2-api"
              + "|zstd-jni|hash4j|httpclient5|httpcore5(-h2)?)-\\d.*");

  @TempDir Path folder;

  @Test
  void theExampleRunsWithOneDriverAndNothingOfTheSite() throws Exception {
    String page = Files.readString(Path.of("docs/library.md"));
    Files.writeString(
        folder.resolve("CopyPeople.java"), page.replaceFirst("(?s).*```java\n(.*?)```.*", "$1"));
    String classPath =
        Stream.concat(
                Stream.of(Path.of("target/rds-library.jar").toAbsolutePath()),
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .map(Path::of)
                    .filter(
                        jar ->
                            BROUGHT.matcher(jar.getFileName().toString()).matches()
                                || jar.toString().contains("sqlite-jdbc")))
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    TestDb own = Engine.SQLITE.fresh();
    try (TestSite office = new TestSite(folder.resolve("office"))) {
      String token = office.ok("account", "add", "shop").strip();
      office.response(
          "People",
          "<Task><SyncTable><SQL>SELECT 7 AS id, 'Ada' AS name</SQL></SyncTable></Task>",
          "shop");
      String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
      try (Program example =
          new Program(
              folder,
              "HQ_TOKEN=" + token,
              java,
              "-cp",
              classPath,
              "CopyPeople.java",
              own.url(),
              office.serve().url("/RDSResponder"))) {
        assertThat(example.ends(0)).contains("1 inserted");
      }
    }
    assertThat(own.rows("SELECT * FROM people")).containsExactly("7|Ada");
  }

  @Test
  void everyOtherDependencyIsOptional() {
    XmlAssert.assertThat(new File("pom.xml"))
        .withNamespaceContext(Map.of("m", "http://maven.apache.org/POM/4.0.0"))
        .nodesByXPath(
            "/m:project/m:dependencies/m:dependency[not(m:scope or m:optional)]/m:artifactId")
        .isNotEmpty()
        .allSatisfy(name -> assertThat(name.getTextContent() + "-1").matches(BROUGHT));
  }
}
