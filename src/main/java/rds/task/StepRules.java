package rds.task;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Names;
import rds.task.XmlBindings.Text;

/** Checks what a request task's schema cannot, and builds its records. */
final class StepRules {
  private static final Pattern WEB_OR_REMOTE =
      Pattern.compile("(?is)https?://[^/?#].*|(?!https?:)[^\\s:/?#]+:(?!//|\\d+(/|$)).*");
  private static final Pattern WITH_LOGIN = Pattern.compile("(?i)https?://[^/?#]*@");

  private StepRules() {}

  static RequestTask task(XmlBindings.TaskList list) {
    checkSends(CommonRules.steps(list));
    return new RequestTask(
        CommonRules.name(list),
        CommonRules.database(list),
        CommonRules.steps(list).stream()
            .<RequestTask.Step>map(
                step ->
                    step.runsSql()
                        ? CommonRules.runSql(step)
                        : step.pushes()
                            ? new SendStep(feed(step).url(), TaskRules.serve(step))
                            : pull(step, feed(step)))
            .toList());
  }

  /**
   * The other site commits what it is sent, so that cannot stand inside this site's transaction.
   */
  private static void checkSends(List<XmlBindings.Step> steps) {
    Set<List<String>> sent = new HashSet<>();
    for (int i = 0; i < steps.size(); i++) {
      XmlBindings.Step step = steps.get(i);
      if (!step.pushes()) {
        continue;
      }
      if (!steps.subList(0, i).stream().allMatch(XmlBindings.Step::pushes)
          && !steps.subList(i, steps.size()).stream().allMatch(XmlBindings.Step::pushes)) {
        throw step.place.wrong(
            "The other site commits what <SendTable> sends by itself. Put it before or after all other steps.");
      }
      if (!sent.add(
          List.of(feed(step).url(), CommonRules.rowAlias(step).toLowerCase(Locale.ROOT)))) {
        throw step.place.wrong(
            "An earlier step sends rows of the same name to this URL. Give each its own <RowAlias>.");
      }
    }
  }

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
    for (String column : key) {
      if (!mapped.isEmpty() && mapped.stream().noneMatch(column::equalsIgnoreCase)) {
        throw keyElement.place.wrong(
            "The key column \"%s\" is not the <Name> of any <Field>. Add a <Field> for it.%s"
                .formatted(column, Names.hint(column, mapped)));
      }
    }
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
    for (String column : columns) {
      if (!mapped.isEmpty() && mapped.stream().noneMatch(column::equalsIgnoreCase)) {
        throw step.matchOn.place.wrong(
            "\"%s\" in <MatchOn> is not the <Name> of any <Field>. Add a <Field> for it.%s"
                .formatted(column, Names.hint(column, mapped)));
      }
    }
    return new OwnIds(columns, step.writeBack != null);
  }

  private static PullStep.Feed feed(XmlBindings.Step step) {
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

  /** Such a path is matched at each start tag, when only the position among namesakes is known. */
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
}
