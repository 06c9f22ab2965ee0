package rds;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each package may use those before it. */
  private static final List<String> ORDER =
      List.of(
          "value",
          "task",
          "stream",
          "compare",
          "database",
          "source",
          "track",
          "merge",
          "journal",
          "writeback",
          "remote",
          "feed",
          "respond",
          "request",
          "push",
          "shared",
          "site",
          "schedule",
          "view",
          "web",
          "cli");

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("rds");

  private static String[] packages(List<String> names) {
    return names.stream().map(name -> "rds." + name + "..").toArray(String[]::new);
  }

  private static void forbid(List<String> users, String... used) {
    noClasses()
        .that()
        .resideInAnyPackage(packages(users))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(used)
        .allowEmptyShould(true)
        .check(PRODUCT);
  }

  @Test
  void packagesDependOnlyOnEarlierOnes() {
    for (int i = 1; i < ORDER.size(); i++) {
      forbid(ORDER.subList(0, i), packages(ORDER.subList(i, i + 1)));
    }
    forbid(List.of("request"), "rds.respond..");
  }

  @Test
  void everyPackageHasItsPlaceAndIsNullMarked() {
    classes()
        .that()
        .resideOutsideOfPackage("rds")
        .should()
        .resideInAnyPackage(packages(ORDER))
        .check(PRODUCT);
    assertThat(PRODUCT).allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
  }

  @Test
  void thePipelineIsPlainJava() {
    forbid(
        ORDER.subList(0, ORDER.indexOf("site")),
        "org.springframework.boot..",
        "org.springframework.context..",
        "jakarta.servlet..");
    forbid(List.of("stream", "compare"), "java.sql..", "org.apache.hc..");
    forbid(List.of("database"), "javax.xml..", "rds.stream..", "rds.task..");
  }
}
