package rds.web.admin.page;

import java.util.List;
import java.util.Map;
import rds.Failure;
import rds.manage.Dependents.Dependent;

/** Holds a removal or a rename back until the admin has seen whom it affects. */
public final class InUse extends Failure {
  private static final long serialVersionUID = 1;

  /** The field by which the admin says to go on. */
  public static final String CONFIRMED = "confirmed";

  private final String verb;
  private final transient List<Dependent> dependents;

  private InUse(String verb, String name, List<Dependent> dependents) {
    super(Kind.WRONG, "Nothing was changed yet. \"%s\" is in use by:".formatted(name), null);
    this.verb = verb;
    this.dependents = dependents;
  }

  /** The verb is what the button says, such as "Remove". */
  public static void requireConfirmed(
      Map<String, String> form, String verb, String name, List<Dependent> dependents) {
    if (!dependents.isEmpty() && !form.containsKey(CONFIRMED)) {
      throw new InUse(verb, name, dependents);
    }
  }

  public String verb() {
    return verb;
  }

  public List<Dependent> dependents() {
    return dependents;
  }
}
