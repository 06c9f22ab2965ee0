package rds.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import rds.task.Mask;
import rds.value.BadValue;
import rds.value.ValueType;
import rds.value.ValueType.Kind;

class MaskerTest {
  private static final ValueType TEXT = ValueType.of(Kind.TEXT);

  private final Masker masker = new Masker(new byte[] {1, 2, 3});

  private String hash(ValueType type, String value) {
    return masker.mask(Mask.HASH, type, value);
  }

  /** Each gets a value of its own, never itself, that the type stores as it is. */
  private List<String> assertPermutes(ValueType type, Stream<String> values) throws BadValue {
    List<String> masked = new ArrayList<>();
    for (String value : values.distinct().toList()) {
      String hash = hash(type, value);
      assertThat(hash).isNotEqualTo(value).isEqualTo(type.convert(hash));
      masked.add(hash);
    }
    assertThat(new HashSet<>(masked)).hasSameSizeAs(masked);
    return masked;
  }

  private static Stream<String> range(int from, int to) {
    return IntStream.range(from, to).mapToObj(Integer::toString);
  }

  @Test
  void everyIntegerKeepsToItsTypeAndIsTheSameInAWiderOne() throws BadValue {
    assertPermutes(ValueType.of(Kind.INTEGER, 8, 0), range(-128, 128));
    assertPermutes(ValueType.of(Kind.UNSIGNED, 8, 0), range(0, 256));
    assertPermutes(ValueType.of(Kind.INTEGER, 16, 0), range(-32768, 32768));
    ValueType wide = ValueType.of(Kind.INTEGER, 64, 0);
    assertPermutes(wide, Stream.of(Long.MAX_VALUE, Long.MIN_VALUE).map(String::valueOf));
    assertThat(
            List.of(
                hash(wide, "77"),
                hash(TEXT, "77"),
                hash(ValueType.of(Kind.DECIMAL, 5, 2), "77.00")))
        .containsOnly(hash(ValueType.of(Kind.INTEGER, 8, 0), "77"));
  }

  @Test
  void decimalsKeepTheirDigits() throws BadValue {
    assertPermutes(
        ValueType.of(Kind.DECIMAL, 3, 2),
        IntStream.range(-999, 1000)
            .mapToObj(i -> BigDecimal.valueOf(i, 2).stripTrailingZeros().toPlainString()));
  }

  @Test
  void floatingPointNumbersStayWithinTheirPrecisionAndRange() throws BadValue {
    assertPermutes(
        ValueType.of(Kind.DOUBLE),
        Stream.of("0.30000000000000004", "1E+20", "1.7E+308", "4.9E-324"));
    assertPermutes(ValueType.of(Kind.FLOAT), Stream.of("0.33333334", "1E+20", "3.4E+38"));
  }

  @Test
  void shortTextsStayApartInAnyLetterCase() throws BadValue {
    String letters = "abz059-.é";
    Stream<String> all =
        IntStream.range(0, 1000)
            .mapToObj(i -> Integer.toString(i, 9))
            .flatMap(digits -> Stream.of(digits, "0" + digits))
            .map(
                digits ->
                    digits
                        .chars()
                        .mapToObj(d -> "" + letters.charAt(d - '0'))
                        .reduce("", String::concat));
    assertPermutes(ValueType.of(Kind.TEXT, 5, -1), Stream.concat(all, range(0, 1000)));
    assertThat(hash(TEXT, "Ada")).matches("[A-Z][a-z]{2}");
    assertThat(hash(TEXT, "ADA").toLowerCase(Locale.ROOT)).isEqualTo(hash(TEXT, "ada"));
    assertThat(hash(ValueType.of(Kind.CHAR, 8, -1), "ada     ")).isEqualTo(hash(TEXT, "ada"));
  }

  @Test
  void anyTextFitsWhereItWas() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      int[] characters =
          random
              .ints(0xA0, i % 2 == 0 ? 0x500 : 0x20000)
              .filter(c -> c < 0xD800 || c > 0xFFFF)
              .limit(1 + i % 20)
              .toArray();
      String value = new String(characters, 0, characters.length);
      String hash = hash(TEXT, value);
      assertThat(hash).isNotEqualTo(value);
      assertThat(hash.codePoints().count()).isLessThanOrEqualTo(characters.length);
      assertThat(hash.codePoints()).noneMatch(c -> c >= 0xD800 && c < 0xE000);
    }
  }

  @Test
  void uuidsDatesBytesAndAddressesKeepTheirForm() throws BadValue {
    String uuid = "123e4567-e89b-12d3-a456-426614174000";
    assertThat(assertPermutes(ValueType.of(Kind.UUID), Stream.of(uuid)))
        .containsExactly(hash(TEXT, uuid));
    assertPermutes(
        ValueType.of(Kind.DATE), Stream.of("0001-01-01", "1969-07-20", "1990-02-28", "9999-12-31"));
    assertPermutes(
        ValueType.of(Kind.INSTANT, 0, 3),
        Stream.of("2020-01-01T00:00:00Z", "2020-01-01T00:00:00.125Z"));
    assertPermutes(
        ValueType.of(Kind.FIXED_BINARY, 1, -1),
        IntStream.range(0, 256)
            .mapToObj(i -> Base64.getEncoder().encodeToString(new byte[] {(byte) i})));
    assertThat(masker.mask(Mask.EMAIL, TEXT, "ada@lovelace.org")).matches("[a-z0-9]{13}@x\\.test");
    assertThat(masker.mask(Mask.EMAIL, TEXT, null)).isNull();
  }

  @Test
  void anotherKeyGivesOtherValues() {
    Masker other = new Masker(new byte[] {4});
    assertThat(Stream.of("123456789", "Lovelace", "a text that is long enough"))
        .allSatisfy(
            value ->
                assertThat(other.mask(Mask.HASH, TEXT, value)).isNotEqualTo(hash(TEXT, value)));
  }
}
