package rds.task;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Names;
import rds.task.xml.Place;
import rds.task.xml.TaskElement;

/** Checks what the schemas cannot about one step that moves rows, and builds its record. */
final class StepRules {
  private static final Pattern WEB_OR_REMOTE =
      Pattern.compile("(?is)https?://[^/?#].*|(?!https?:)[^\\s:/?#]+:(?!//|\\d+(/|$)).*");
  private static final Pattern WITH_LOGIN = Pattern.compile("(?i)https?://[^/?#]*@");

  private static final List<String> FOR_URLS =
      List.of("URL", "RowAlias", "NextPage", "AllowEmpty", "HeaderRows", "Parent", "WriteBack");

  private StepRules() {}

  static PullStep pull(TaskElement step, PullStep.Feed feed) {
    TaskElement name = step.need("Name", "the <Name> of the local table or content to fill");
    step.need("Key", "a <Key>: the local columns that identify a row");
    List<String> mapped =
        step.children("Field").stream()
            .map(field -> field.need("Name", "the <Name> of its column").text())
            .toList();
    PullStep pull = rules(step, feed, name.text(), mapped);
    if (pull.key().stream().anyMatch(pull::excludes)) {
      throw step.wrong("Exclude", "<Exclude> cannot leave out a column of the <Key>.");
    }
    return pull;
  }

  /** {@code mapped} is empty if the step fills every column that both sides have. */
  static PullStep rules(TaskElement step, PullStep.Feed feed, String name, List<String> mapped) {
    List<String> key = key(step);
    List<Field> fields = CommonRules.fields(step.children("Field"), Field::name);
    for (TaskElement field : step.children("Field")) {
      if (field.has("Mask") && !step.has("From")) {
        throw field.wrong(
            "Mask",
            "A value that arrives here has already left its source. Put <Mask> in the task that sends it.");
      }
      checkPath(
          field.child("Alias"),
          path -> !path.rooted() && !String.valueOf(field.text("Alias")).matches("(?s)\\.?//.*"),
          "name, a/b, @id, ../@time, image[1] or field[@name='x']");
    }
    requireFields(key, mapped, step.place().of("Key"), "The key column \"%s\"");
    PullStep pull =
        new PullStep(
            feed,
            name,
            step.name().equals("SyncContent"),
            key,
            fields,
            CommonRules.columns(step, "Exclude"),
            CommonRules.sql(step, "SQLCriteria"),
            step.flag("CreateTable"),
            deleteMissing(step),
            "Skip".equals(step.text("BadRows")),
            maxSkip(step),
            "Off".equals(step.text("Triggers")),
            "Last".equals(step.text("Duplicates")),
            compareEvery(step),
            CommonRules.sql(step, "Only"),
            ownIds(step, mapped),
            step.place());
    if (pull.looksUpKey() && (step.has("Only") || step.has("WriteBack"))) {
      throw step.wrong(
          "Key",
          "Beside <Only> or <WriteBack>, the <Key> must be the source's own id, with no <Lookup>.");
    }
    return pull;
  }

  /** Empty for a table with none, of which the whole row is the key. */
  private static List<String> key(TaskElement step) {
    if (!"*".equals(step.text("Key"))) {
      return CommonRules.columns(step, "Key");
    }
    if (Stream.of("Only", "MatchOn", "WriteBack", "Parent").anyMatch(step::has)
        || step.children("Field").stream().anyMatch(field -> field.has("Lookup"))) {
      throw step.wrong(
          "Key",
          "<Only>, <MatchOn>, <WriteBack>, <Parent> and <Lookup> need a <Key> that names columns.");
    }
    return List.of();
  }

  /** The masks of a step with {@code From}, as its source takes them. */
  static List<Field> masks(TaskElement step, boolean alone) {
    return CommonRules.fields(step.children("Field"), Field::name).stream()
        .filter(field -> field.mask() != null)
        .map(field -> field.asMask(alone ? Field.NO_ALIAS : field.alias()))
        .toList();
  }

  private static OwnIds ownIds(TaskElement step, List<String> mapped) {

    List<String> columns = CommonRules.columns(step, "MatchOn");
    requireFields(columns, mapped, step.place().of("MatchOn"), "\"%s\" in <MatchOn>");
    return new OwnIds(columns, WriteRules.writeBack(step, maxDelete(step)));
  }

  static PullStep.Feed feed(TaskElement step, Map<String, String> namespaces) {
    if (step.has("From")) {
      return local(step);
    }
    TaskElement url = step.need("URL", "the <URL> to fetch, in a request task");
    if (step.has("SQL") && !CommonRules.pushes(step)) {
      throw step.wrong(
          "SQL",
          "Beside <URL>, the source chooses the rows. <SQL> goes with <From>, or in the response task.");
    }
    if (!WEB_OR_REMOTE.matcher(url.text()).matches()) {
      throw url.place()
          .wrong(
              "A <URL> starts with http:// or https://, or with a remote's name, as in hq:?task=x.");
    }
    if (WITH_LOGIN.matcher(url.text()).lookingAt()) {
      throw url.place()
          .wrong("A <URL> must hold no login.")
          .curedBy(
              Cure.Action.STORE_LOGIN.of(
                  "", "Store it with: rds remote add URL_PREFIX --user USER --password-file FILE"));
    }
    if (step.has("NextPage") && url.text().contains("{page}")) {
      throw step.wrong("NextPage", "Use either <NextPage> or {page} in the URL, not both.");
    }
    checkPath(
        step.child("RowAlias"),
        path -> leadsDown(path) && path.attribute() == null && !path.steps().isEmpty(),
        "item, list/item or entry[code]");
    checkPath(
        step.child("NextPage"),
        path -> leadsDown(path) && (path.attribute() != null || !path.steps().isEmpty()),
        "next, feed/@next or link[@rel='next']/@href");
    return new PullStep.Feed(
        url.text(),
        CommonRules.rowAlias(step),
        step.text("NextPage"),
        step.flag("AllowEmpty"),
        step.number("HeaderRows"),
        step.text("Parent"),
        namespaces,
        null,
        false);
  }

  private static PullStep.Feed local(TaskElement step) {
    String url = fromUrl(step);
    String name = step.need("Name", "the <Name> of the local table or content to fill").text();
    String sql = CommonRules.sql(step, "SQL");
    boolean content = step.name().equals("SyncContent");
    if (sql != null && content) {
      throw step.wrong("SQL", "<SyncContent> takes no <SQL>. For your own, use <SyncTable>.");
    }
    // Steps that read the same rows have the same alias, and no others do.
    List<Field> masks = masks(step, true);
    String alias =
        (sql != null ? name + "\n" + sql : content ? name + "\n" : name)
            + masks.stream().map(field -> "\n" + field.mask() + field.name()).collect(joining());
    ServeStep rows =
        new ServeStep(
            sql == null ? new ServeStep.Named(name, content, null) : new ServeStep.Sql(sql),
            alias,
            masks,
            List.of(),
            0,
            null,
            null,
            step.place());
    return PullStep.Feed.of(
        url, alias, new PullStep.From(requireNonNull(step.text("From")), rows), false);
  }

  /** What stands for the URL of a step with {@code From}. */
  static String fromUrl(TaskElement step) {
    for (String other : FOR_URLS) {
      if (step.has(other)) {
        throw step.wrong(
            other,
            "<%s> cannot stand beside <From>, which reads a database. Remove one."
                .formatted(other));
      }
    }
    return "database " + requireNonNull(step.text("From")).toLowerCase(Locale.ROOT);
  }

  private static void checkPath(
      @Nullable TaskElement element, Predicate<NodePath> usable, String examples) {
    if (element != null && NodePath.parse(element.text()).filter(usable).isEmpty()) {
      throw element
          .place()
          .wrong(
              "%s cannot be \"%.60s\". Write a path such as %s."
                  .formatted(element.tag(), element.text(), examples));
    }
  }

  /** A row's or link's path is matched at a start tag, before the element's children are known. */
  private static boolean leadsDown(NodePath path) {
    return path.ups() == 0
        && path.end() == NodePath.End.TEXT
        && path.steps().stream().allMatch(step -> step.position() == 0 || step.tests().isEmpty());
  }

  private static Duration compareEvery(TaskElement step) {
    String time = requireNonNullElse(step.text("CompareEvery"), "1h").replace(" ", "");
    return Duration.parse(
        (time.endsWith("d") ? "P" : "PT") + time + (time.matches("\\d+") ? "m" : ""));
  }

  private static @Nullable MaxDelete deleteMissing(TaskElement step) {
    if (!step.has("DeleteMissing") && !step.has("WriteBack") && step.has("MaxDelete")) {
      throw step.wrong(
          "MaxDelete",
          "<MaxDelete> limits <DeleteMissing>true</DeleteMissing>. Add that, or remove this.");
    }
    return step.flag("DeleteMissing") ? maxDelete(step) : null;
  }

  private static MaxDelete maxDelete(TaskElement step) {
    String most = step.text("MaxDelete");
    return most == null ? new MaxDelete.Cautious() : limit(most);
  }

  private static MaxSkip maxSkip(TaskElement step) {
    if (step.has("MaxSkip") && !"Skip".equals(step.text("BadRows")) && !step.has("WriteBack")) {
      throw step.wrong(
          "MaxSkip", "<MaxSkip> limits <BadRows>Skip</BadRows>. Add that, or remove this.");
    }
    String most = step.text("MaxSkip");
    return most == null ? MaxSkip.DEFAULT : new MaxSkip(limit(most));
  }

  private static MaxDelete limit(String limit) {
    return limit.endsWith("%")
        ? new MaxDelete.Percent(Double.parseDouble(limit.replace("%", "")))
        : new MaxDelete.Count(Long.parseLong(limit));
  }

  static ServeStep serve(TaskElement step) {

    return new ServeStep(
        from(step),
        CommonRules.rowAlias(step),
        CommonRules.fields(step.children("Field"), Field::alias),
        CommonRules.columns(step, "Key"),
        step.number("PageSize"),
        follow(step),
        WriteRules.allowed(step),
        step.place());
  }

  private static ServeStep.@Nullable Follow follow(TaskElement step) {
    if (!step.has("Track")) {
      String column = step.text("ChangedAt");
      return column == null ? null : new ServeStep.ChangedAt(column);
    }
    if (step.has("ChangedAt")) {
      throw step.wrong("ChangedAt", "Use either <Track> or <ChangedAt>, not both.");
    }
    step.need("Key", "a <Key> beside <Track>: the columns that identify a row");
    List<String> tables =
        step.children("Track").stream()
            .flatMap(each -> Stream.of(each.text().split(",", -1)))
            .map(TaskElement::trim)
            .toList();
    if (tables.contains("")) {
      throw step.wrong("Track", "<Track> must list tables, separated by commas.");
    }
    return new ServeStep.Track(tables);
  }

  private static ServeStep.From from(TaskElement step) {
    String sql = CommonRules.sql(step, "SQL");
    if (sql == null) {
      String what =
          step.name().equals("SyncContent")
              ? "the <Name> of a content"
              : "<SQL>, or a table's <Name>";
      return new ServeStep.Named(
          step.need("Name", what).text(),
          step.name().equals("SyncContent"),
          CommonRules.sql(step, "SQLCriteria"));
    }
    if (step.name().equals("SyncContent")) {
      throw step.wrong(
          "SQL",
          "<SyncContent> takes a <Name> and <SQLCriteria>. For your own <SQL>, use <SyncTable>.");
    }
    TaskElement surplus = step.child(step.has("Name") ? "Name" : "SQLCriteria");
    if (surplus != null) {
      throw surplus
          .place()
          .wrong(
              "%s takes either <SQL>, or a table's <Name> with <SQLCriteria>. Remove %s or <SQL>."
                  .formatted(step.tag(), surplus.tag()));
    }
    return new ServeStep.Sql(sql);
  }

  /** A step that lists any {@code Field} must have one for each of these columns. */
  private static void requireFields(
      List<String> columns, List<String> mapped, Place at, String what) {
    for (String column : columns) {
      if (!mapped.isEmpty() && mapped.stream().noneMatch(column::equalsIgnoreCase)) {
        throw at.wrong(
            (what + " is not the <Name> of any <Field>. Add a <Field> for it.%s")
                .formatted(column, Names.hint(column, mapped)));
      }
    }
  }
}
