package rds.protocol;

import static java.util.stream.Collectors.joining;

import com.ctc.wstx.io.WstxInputData;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Column names as XML names, escaped as SQL/XML and .NET do it: {@code unit_x0020_price}. */
public final class XmlNames {
  private static final Pattern ESCAPE =
      Pattern.compile("_x(\\p{XDigit}{4}|(?:00)?(?:0\\p{XDigit}|10)\\p{XDigit}{4})_");

  private XmlNames() {}

  public static String escape(String name) {
    StringBuilder xml = new StringBuilder();
    for (int i = 0; i < name.length(); i += Character.charCount(name.codePointAt(i))) {
      int c = name.codePointAt(i);
      boolean lookalike = c == '_' && name.startsWith("_x", i);
      if (!lookalike && c <= 0xFFFF && isNameChar((char) c, i == 0)) {
        xml.append((char) c);
      } else {
        xml.append((c > 0xFFFF ? "_x%06X_" : "_x%04X_").formatted(c));
      }
    }
    return xml.toString();
  }

  /** Several names in one attribute. */
  static String join(List<String> names) {
    return names.stream().map(XmlNames::escape).collect(joining(" "));
  }

  static List<String> split(String names) {
    return Stream.of(names.split(" "))
        .filter(name -> !name.isEmpty())
        .map(XmlNames::unescape)
        .toList();
  }

  private static boolean isNameChar(char c, boolean first) {
    return first
        ? WstxInputData.isNameStartChar(c, true, false)
        : WstxInputData.isNameChar(c, true, false);
  }

  public static String unescape(String name) {
    return ESCAPE
        .matcher(name)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    Character.toString(Integer.parseInt(escape.group(1), 16))));
  }

  /** How the protocol spells a constant: {@code dry-run} for {@code DRY_RUN}. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static <E extends Enum<E>> Optional<E> constant(Class<E> type, @Nullable String word) {
    return Stream.of(type.getEnumConstants()).filter(each -> word(each).equals(word)).findFirst();
  }
}
