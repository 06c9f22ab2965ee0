package rds.manage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Names;
import rds.database.Address;
import rds.database.Query;
import rds.database.Session;
import rds.manage.Dependents.Dependent;
import rds.remote.Remote;
import rds.site.Site;
import rds.site.databases.SiteRemotes;
import rds.site.tasks.Document;
import rds.site.tasks.Document.Kind;
import rds.site.tasks.Documents;
import rds.source.SourceQuery;
import rds.task.ResponseTask;
import rds.task.ServeStep;
import rds.task.TaskXml;
import rds.value.Column;
import rds.value.FieldType;
import rds.value.ValueType;

/**
 * Stores what a page or a command has been given. It first refuses the mistakes that only a
 * database can show, and afterwards lets the failing tasks that the change may mend try again.
 */
public record DocumentEdits(Site site) {

  /** See {@link Documents#put}. */
  public Document put(Kind kind, Documents.Edit edit, String author) {
    check(kind, edit.xml());
    return retrying(site.documents().put(kind, edit, author));
  }

  /** See {@link Documents#save}. */
  public Document save(Kind kind, @Nullable Document old, Documents.Edit edit, String author) {
    check(kind, edit.xml());
    return retrying(site.documents().save(kind, old, edit, author));
  }

  public void put(String database, Address address) {
    site.databases().put(database, address);
    retry(new Dependents(site).ofDatabase(database));
  }

  /** See {@link SiteRemotes#save}. */
  public void save(@Nullable Remote old, Remote remote, boolean plainHttp) {
    site.remotes().save(old, remote, plainHttp);
    retry(new Dependents(site).ofRemote(remote));
  }

  private Document retrying(Document saved) {
    if (saved.kind() == Kind.CONTENT) {
      retry(new Dependents(site).of(saved));
    }
    return saved;
  }

  private void retry(List<Dependent> affected) {
    for (Dependent each : affected) {
      Optional.ofNullable(each.document()).ifPresent(task -> site.timetable().retry(task.id()));
    }
  }

  private void check(Kind kind, String xml) {
    if (kind == Kind.RESPONSE) {
      ResponseTask task = TaskXml.response(xml);
      for (ResponseTask.Step step : task.steps()) {
        if (step instanceof ServeStep serve && !serve.key().isEmpty()) {
          describe(task, serve).ifPresent(source -> checkKey(serve, source));
        }
      }
    }
  }

  private static void checkKey(ServeStep step, SourceQuery source) {
    List<String> columns = source.queried().stream().map(Column::name).toList();
    for (String name : step.key()) {
      if (source.sentAs(name).isEmpty() && columns.stream().noneMatch(name::equalsIgnoreCase)) {
        throw step.place()
            .of("Key")
            .wrong(
                "The <Key> names \"%s\", which is no column of this step.%s"
                    .formatted(name, Names.hint(name, columns)));
      }
    }
  }

  /** Empty if the database is down or lacks the table, since a task may be stored before either. */
  private Optional<SourceQuery> describe(ResponseTask task, ServeStep step) {
    Map<String, Query.Parameter> values = new HashMap<>();
    values.put("account", new Query.Parameter(ValueType.of(FieldType.TEXT), null));
    task.parameters()
        .forEach(
            each -> values.put(each.name(), new Query.Parameter(ValueType.of(each.type()), null)));
    try (Session session = site.databases().named(task.database()).session()) {
      return Optional.of(SourceQuery.open(session, step, site.documents(), values));
    } catch (Failure | DataAccessException e) {
      return Optional.empty();
    }
  }
}
