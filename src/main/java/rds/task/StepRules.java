package rds.task;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Names;
import rds.task.XmlBindings.Text;

/** Checks what the schemas cannot about one step that moves rows, and builds its record. */
final class StepRules {
  private static final Pattern WEB_OR_REMOTE =
      Pattern.compile("(?is)https?://[^/?#].*|(?!https?:)[^\\s:/?#]+:(?!//|\\d+(/|$)).*");
  private static final Pattern WITH_LOGIN = Pattern.compile("(?i)https?://[^/?#]*@");

  private StepRules() {}

  static PullStep pull(XmlBindings.Step step, PullStep.Feed feed) {
    Text name = step.need(step.name, "the <Name> of the local table or content to fill");
    Text keyElement = step.need(step.key, "a <Key>: the local columns that identify a row");
    List<String> key = CommonRules.key(keyElement);
    List<Field> fields = CommonRules.fields(step.fields, Field::name);
    for (XmlBindings.Entry field : step.fields) {
      checkPath(
          field.alias,
          path -> !path.rooted() && !String.valueOf(Text.of(field.alias)).matches("(?s)\\.?//.*"),
          "name, a/b, @id, ../@time, image[1] or field[@name='x']");
    }
    List<String> mapped = fields.stream().map(Field::name).toList();
    requireFields(key, mapped, keyElement, "The key column \"%s\"");
    PullStep pull =
        new PullStep(
            feed,
            name.text,
            step.syncsContent(),
            key,
            fields,
            step.exclude == null ? List.of() : CommonRules.key(step.exclude),
            CommonRules.criteria(step),
            step.createTable,
            deleteMissing(step),
            "Skip".equals(step.badRows),
            maxSkip(step),
            "Off".equals(step.triggers),
            "Last".equals(step.duplicates),
            compareEvery(step),
            step.only == null ? null : CommonRules.sql(step.only),
            ownIds(step, key, mapped),
            step.place);
    if (step.exclude != null && key.stream().anyMatch(pull::excludes)) {
      throw step.exclude.place.wrong("<Exclude> cannot leave out a column of the <Key>.");
    }
    if (pull.looksUpKey() && (step.only != null || step.writeBack != null)) {
      throw keyElement.place.wrong(
          "Beside <Only> or <WriteBack>, the <Key> must be the source's own id, with no <Lookup>.");
    }
    return pull;
  }

  private static OwnIds ownIds(XmlBindings.Step step, List<String> key, List<String> mapped) {
    if (step.writeBack != null && key.size() > 1) {
      throw step.writeBack.place.wrong(
          "<WriteBack> needs a <Key> of one column, for the id that the source gives.");
    }
    if (step.matchOn == null) {
      return new OwnIds(List.of(), step.writeBack != null);
    }
    List<String> columns = CommonRules.key(step.matchOn);
    requireFields(columns, mapped, step.matchOn, "\"%s\" in <MatchOn>");
    return new OwnIds(columns, step.writeBack != null);
  }

  static PullStep.Feed feed(XmlBindings.Step step) {
    Text url = step.need(step.url, "the <URL> to fetch, in a request task");
    if (!WEB_OR_REMOTE.matcher(url.text).matches()) {
      throw url.place.wrong(
          "A <URL> starts with http:// or https://, or with a remote's name, as in hq:?task=x.");
    }
    if (WITH_LOGIN.matcher(url.text).lookingAt()) {
      throw url.place
          .wrong("A <URL> must hold no login.")
          .curedBy(
              Cure.Action.STORE_LOGIN.of(
                  "", "Store it with: rds remote add URL_PREFIX --user USER --password-file FILE"));
    }
    if (step.nextPage != null && url.text.contains("{page}")) {
      throw step.nextPage.place.wrong("Use either <NextPage> or {page} in the URL, not both.");
    }
    checkPath(
        step.rowAlias,
        path -> leadsDown(path) && path.attribute() == null && !path.steps().isEmpty(),
        "item, list/item or entry[code]");
    checkPath(
        step.nextPage,
        path -> leadsDown(path) && (path.attribute() != null || !path.steps().isEmpty()),
        "next, feed/@next or link[@rel='next']/@href");
    return new PullStep.Feed(
        url.text,
        CommonRules.rowAlias(step),
        Text.of(step.nextPage),
        step.allowEmpty,
        step.headerRows,
        Text.of(step.parent),
        step.namespaces);
  }

  private static void checkPath(
      @Nullable Text element, Predicate<NodePath> usable, String examples) {
    if (element != null && NodePath.parse(element.text).filter(usable).isEmpty()) {
      throw element.place.wrong(
          "%s cannot be \"%.60s\". Write a path such as %s."
              .formatted(element.tag, element.text, examples));
    }
  }

  /** A row's or link's path is matched at a start tag, before the element's children are known. */
  private static boolean leadsDown(NodePath path) {
    return path.ups() == 0
        && path.end() == NodePath.End.TEXT
        && path.steps().stream().allMatch(step -> step.position() == 0 || step.tests().isEmpty());
  }

  private static Duration compareEvery(XmlBindings.Step step) {
    String time = step.compareEvery == null ? "1h" : step.compareEvery.text.replace(" ", "");
    return Duration.parse(
        (time.endsWith("d") ? "P" : "PT") + time + (time.matches("\\d+") ? "m" : ""));
  }

  private static @Nullable MaxDelete deleteMissing(XmlBindings.Step step) {
    if (step.deleteMissing == null && step.maxDelete != null) {
      throw step.maxDelete.place.wrong(
          "<MaxDelete> limits <DeleteMissing>true</DeleteMissing>. Add that, or remove this.");
    }
    if (!Boolean.TRUE.equals(step.deleteMissing)) {
      return null;
    }
    return step.maxDelete == null ? new MaxDelete.Cautious() : limit(step.maxDelete.text);
  }

  private static MaxSkip maxSkip(XmlBindings.Step step) {
    if (step.maxSkip != null && !"Skip".equals(step.badRows) && step.writeBack == null) {
      throw step.maxSkip.place.wrong(
          "<MaxSkip> limits <BadRows>Skip</BadRows>. Add that, or remove this.");
    }
    return step.maxSkip == null ? MaxSkip.DEFAULT : new MaxSkip(limit(step.maxSkip.text));
  }

  private static MaxDelete limit(String limit) {
    return limit.endsWith("%")
        ? new MaxDelete.Percent(Double.parseDouble(limit.replace("%", "")))
        : new MaxDelete.Count(Long.parseLong(limit));
  }

  static ServeStep serve(XmlBindings.Step step) {
    if (step.allowInsert != null && (step.key == null || CommonRules.key(step.key).size() > 1)) {
      throw step.allowInsert.place.wrong(
          "<AllowInsert> needs a <Key> of one column, which the table fills by itself.");
    }
    return new ServeStep(
        from(step),
        CommonRules.rowAlias(step),
        CommonRules.fields(step.fields, Field::alias),
        step.key == null ? List.of() : CommonRules.key(step.key),
        step.pageSize,
        follow(step),
        Text.of(step.allowInsert),
        step.place);
  }

  private static ServeStep.@Nullable Follow follow(XmlBindings.Step step) {
    if (step.track.isEmpty()) {
      return step.changedAt == null ? null : new ServeStep.ChangedAt(step.changedAt.text);
    }
    if (step.changedAt != null) {
      throw step.changedAt.place.wrong("Use either <Track> or <ChangedAt>, not both.");
    }
    step.need(step.key, "a <Key> beside <Track>: the columns that identify a row");
    List<String> tables =
        step.track.stream()
            .flatMap(each -> Stream.of(each.text.split(",", -1)))
            .map(TaskElement::trim)
            .toList();
    if (tables.contains("")) {
      throw step.track.get(0).place.wrong("<Track> must list tables, separated by commas.");
    }
    return new ServeStep.Track(tables);
  }

  private static ServeStep.From from(XmlBindings.Step step) {
    if (step.sql == null) {
      String what = step.syncsContent() ? "the <Name> of a content" : "<SQL>, or a table's <Name>";
      return new ServeStep.Named(
          step.need(step.name, what).text, step.syncsContent(), CommonRules.criteria(step));
    }
    if (step.syncsContent()) {
      throw step.sql.place.wrong(
          "<SyncContent> takes a <Name> and <SQLCriteria>. For your own <SQL>, use <SyncTable>.");
    }
    Text surplus = step.name != null ? step.name : step.criteria;
    if (surplus != null) {
      throw surplus.place.wrong(
          "%s takes either <SQL>, or a table's <Name> with <SQLCriteria>. Remove %s or <SQL>."
              .formatted(step.tag, surplus.tag));
    }
    return new ServeStep.Sql(CommonRules.sql(step.sql));
  }

  /** A step that lists any {@code Field} must have one for each of these columns. */
  private static void requireFields(
      List<String> columns, List<String> mapped, Text at, String what) {
    for (String column : columns) {
      if (!mapped.isEmpty() && mapped.stream().noneMatch(column::equalsIgnoreCase)) {
        throw at.place.wrong(
            (what + " is not the <Name> of any <Field>. Add a <Field> for it.%s")
                .formatted(column, Names.hint(column, mapped)));
      }
    }
  }
}
