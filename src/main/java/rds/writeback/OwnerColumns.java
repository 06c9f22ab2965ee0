package rds.writeback;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import rds.task.ServeStep;

/**
 * Finds the columns by which a step's query ties a row to {@code :account}. No caller may change
 * them, or one could take for itself a row that the query shows to several. Where the query has no
 * such rows, a column that only leads to the owner's table is free, so a child can change parents.
 */
final class OwnerColumns {
  private static final String NAME = "(?:\"[^\"]+\"|`[^`]+`|[\\p{L}\\d_$]++)";
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)'[^']*+'|--[^\\n]*|/\\*.*?\\*/|::?\\w+|%s(?:\\.%1$s)*|\\S".formatted(NAME));
  private static final Pattern BETWEEN_TERMS =
      Pattern.compile("(?i),|AND|OR|NOT|SELECT|AS|FROM|JOIN|ON|WHERE|GROUP|HAVING|ORDER|UNION");
  private static final Pattern JOIN = Pattern.compile("(?i)\\bJOIN\\b|\\bFROM\\s[^,()]*,");
  private static final Pattern SHARING =
      Pattern.compile("(?i)\\b(OR|UNION)\\b|,\\s*:account\\b|:account\\s*,");

  /** What the query calls the table. */
  private final Set<String> aliases = names();

  private final boolean joins;
  private final Set<String> compared = names();
  private final Set<String> leading = names();
  private final Set<String> joining = names();
  private boolean ownerIsJoined;

  /** A word, or a bracket with what it holds. */
  private record Token(String text, List<Token> inner) {
    boolean is(String word) {
      return text.equalsIgnoreCase(word);
    }

    boolean isSubquery() {
      return !inner.isEmpty() && (inner.get(0).is("SELECT") || inner.get(0).is("WITH"));
    }

    /** The last of a name's parts for 0, the one before it for 1; or else an empty text. */
    String part(int fromEnd) {
      String[] parts = text.replaceAll("[\"`]", "").split("\\.", -1);
      return fromEnd < parts.length ? parts[parts.length - 1 - fromEnd] : "";
    }
  }

  private OwnerColumns(String sql, String table) {
    List<Token> tokens =
        read(
            TOKEN
                .matcher(sql)
                .results()
                .map(MatchResult::group)
                .filter(it -> !it.matches("(?s)(--|/\\*).*"))
                .iterator());
    joins = JOIN.matcher(sql).find();
    aliases.add(table);
    List<Token> all = flat(tokens, true).filter(it -> !it.is("AS")).toList();
    for (int i = 1; i < all.size(); i++) {
      if (all.get(i - 1).part(0).equalsIgnoreCase(table)) {
        aliases.add(all.get(i).part(0));
      }
    }
    visit(tokens);
    if (SHARING.matcher(sql).find()) {
      compared.addAll(leading);
      compared.addAll(ownerIsJoined ? joining : Set.of());
    }
  }

  /** Their names, in any letter case, among words that name no column. */
  static Set<String> of(ServeStep step, String table) {
    return of(
        step.from() instanceof ServeStep.Named named
            ? requireNonNullElse(named.criteria(), "")
            : ((ServeStep.Sql) step.from()).text(),
        table);
  }

  static Set<String> of(String sql, String table) {
    return new OwnerColumns(sql, table).compared;
  }

  private void visit(List<Token> tokens) {
    int start = 0;
    for (int i = 0; i <= tokens.size(); i++) {
      if (i == tokens.size() || BETWEEN_TERMS.matcher(tokens.get(i).text()).matches()) {
        visitTerm(tokens.subList(start, i));
        start = i + 1;
      }
    }
  }

  private void visitTerm(List<Token> term) {
    if (!term.isEmpty() && term.size() <= 2 && term.get(0).is("(")) {
      visit(term.get(0).inner());
      return;
    }
    List<String> own =
        flat(term, false).filter(it -> !isOfAnother(it)).map(it -> it.part(0)).toList();
    boolean namesAnother = flat(term, false).anyMatch(this::isOfAnother);
    if (flat(term, false).anyMatch(it -> it.is(":account"))) {
      compared.addAll(own);
      ownerIsJoined |= namesAnother;
    } else if (flat(term, true).anyMatch(it -> it.is(":account"))) {
      leading.addAll(own);
      flat(term, true)
          .filter(it -> aliases.contains(it.part(1)))
          .forEach(it -> leading.add(it.part(0)));
    } else if (namesAnother) {
      joining.addAll(own);
    }
  }

  private boolean isOfAnother(Token name) {
    return joins && !name.part(1).isEmpty() && !aliases.contains(name.part(1));
  }

  private static Stream<Token> flat(List<Token> tokens, boolean withSubqueries) {
    return tokens.stream()
        .filter(it -> withSubqueries || !it.isSubquery())
        .flatMap(it -> it.is("(") ? flat(it.inner(), withSubqueries) : Stream.of(it));
  }

  /** Reads up to the bracket that closes these words. */
  private static List<Token> read(Iterator<String> words) {
    List<Token> tokens = new ArrayList<>();
    while (words.hasNext()) {
      String word = words.next();
      if (word.equals(")")) {
        break;
      }
      tokens.add(new Token(word, word.equals("(") ? read(words) : List.of()));
    }
    return tokens;
  }

  private static Set<String> names() {
    return new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  }
}
