package rds.web.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.Words;
import rds.site.tasks.Document;
import rds.site.tasks.Document.Kind;
import rds.web.admin.page.Revision;

/**
 * What an editor shows.
 *
 * @param stored the document as it is stored; null for a new one
 * @param xml the text in the editor
 * @param pristine whether that is just the stored text, over which the browser may restore a draft
 * @param revision what saving would overwrite
 */
public record EditorState(
    Kind kind,
    @Nullable Document stored,
    String name,
    String xml,
    boolean enabled,
    boolean pristine,
    Revision revision,
    List<Document.Version> versions) {

  public static String section(Kind kind) {
    return Words.lower(kind) + "s";
  }

  public static String path(Document document) {
    return section(document.kind()) + "/" + document.id();
  }

  public String section() {
    return section(kind);
  }

  public String path() {
    return stored == null ? section() + "/new" : path(stored);
  }

  public String title() {
    return stored == null ? "New " + kind.noun() : stored.name();
  }

  /** Tells a draft whether the stored text has changed since it was begun. */
  public int fingerprint() {
    return stored == null ? 0 : stored.xml().hashCode();
  }
}
