package rds.value;

import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The offsets that zone abbreviations usually stand for. java.time takes an abbreviation for a
 * region instead: BST is Bougainville there, and EST in July is summer time.
 */
final class Zones {
  private static final Map<String, ZoneOffset> OFFSETS = new HashMap<>();

  // IST, AST and the like are left out, as they have no one usual meaning. CST is RFC 822's.
  static {
    add("-10:00", "HST");
    add("-09:00", "AKST");
    add("-08:00", "PST", "AKDT");
    add("-07:00", "MST", "PDT");
    add("-06:00", "CST", "MDT");
    add("-05:00", "EST", "CDT");
    add("-04:00", "EDT");
    add("-03:30", "NST");
    add("-03:00", "ADT", "BRT", "ART");
    add("-02:30", "NDT");
    add("Z", "Z", "UT", "UTC", "GMT", "WET", "WEZ");
    add("+01:00", "BST", "WEST", "WESZ", "CET", "MET", "MEZ", "WAT");
    add("+02:00", "CEST", "MEST", "MESZ", "EET", "OEZ", "CAT", "SAST");
    add("+03:00", "EEST", "OESZ", "MSK", "EAT", "TRT", "IDT");
    add("+05:00", "PKT");
    add("+07:00", "ICT", "WIB");
    add("+08:00", "HKT", "SGT", "PHT", "MYT", "AWST");
    add("+09:00", "JST", "KST");
    add("+09:30", "ACST");
    add("+10:00", "AEST");
    add("+10:30", "ACDT");
    add("+11:00", "AEDT");
    add("+12:00", "NZST");
    add("+13:00", "NZDT");
  }

  private Zones() {}

  static Optional<ZoneOffset> offset(String abbreviation) {
    return Optional.ofNullable(OFFSETS.get(abbreviation.toUpperCase(Locale.ROOT)));
  }

  static BadValue unknown() {
    return new BadValue(
        "has a zone whose name gives no one offset; a <Format> can pass over the name in 'quotes'");
  }

  private static void add(String offset, String... abbreviations) {
    for (String abbreviation : abbreviations) {
      OFFSETS.put(abbreviation, ZoneOffset.of(offset));
    }
  }
}
