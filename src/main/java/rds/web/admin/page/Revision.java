package rds.web.admin.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.util.DigestUtils;
import rds.Failure;

/**
 * What an edit form would overwrite, without its secrets. The form carries the digest of the
 * revision that it was opened at, so that a tab left open cannot undo another's work unseen.
 */
public record Revision(List<Field> fields) {
  public static final String FIELD = "_revision";

  /** Of something that is not stored. */
  public static final Revision NONE = new Revision(List.of());

  /** One value, by the label that the form gives it. */
  public record Field(String label, String value) {}

  /** A value that is stored as one thing, and typed as another. */
  public record Conflict(String label, MarkedText stored, MarkedText typed) {}

  /** The refusal of an edit that rests on an older revision. */
  public static final class Stale extends Failure {
    private static final long serialVersionUID = 1;

    private final transient List<Conflict> conflicts;

    private Stale(String message, List<Conflict> conflicts) {
      super(Kind.WRONG, message, null);
      this.conflicts = conflicts;
    }

    public List<Conflict> conflicts() {
      return conflicts;
    }
  }

  /** Labels and values in turn. */
  public static Revision of(String... labelsAndValues) {
    List<Field> fields = new ArrayList<>();
    for (int i = 0; i < labelsAndValues.length; i += 2) {
      fields.add(new Field(labelsAndValues[i], labelsAndValues[i + 1].replace("\r\n", "\n")));
    }
    return new Revision(fields);
  }

  String digest() {
    StringBuilder values = new StringBuilder();
    fields.forEach(field -> values.append(field.value()).append('\0'));
    return fields.isEmpty() ? "" : DigestUtils.md5DigestAsHex(values.toString().getBytes(UTF_8));
  }

  /** Refuses the form if it was opened before this revision was stored, and would change it. */
  public void requireSeen(Map<String, String> form, String noun, Revision typed) {
    if (form.getOrDefault(FIELD, digest()).equals(digest()) || equals(typed)) {
      return;
    }
    List<Conflict> conflicts = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      String stored = fields.get(i).value();
      String mine = typed.fields().get(i).value();
      if (!stored.equals(mine)) {
        conflicts.add(
            new Conflict(
                fields.get(i).label(), MarkedText.of(stored, mine), MarkedText.of(mine, stored)));
      }
    }
    throw new Stale(
        (fields.isEmpty()
                ? "Not saved: this %s was removed after you opened it. What you typed is below. Save again to add it anew."
                : "Not saved: this %s was changed after you opened it. What you typed is still in the form. Save again to replace what is stored.")
            .formatted(noun),
        conflicts);
  }
}
