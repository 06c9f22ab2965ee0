package rds.site.store;

import java.util.List;
import java.util.Locale;
import rds.Failure;
import rds.Names;

/** What can be set about a site. */
public enum Setting {
  URL("", true, "The address at which others reach this site, such as https://example.org/sync."),
  WEBHOOK("", false, "A URL that gets a POST when a task starts failing, and when it recovers."),
  RUN_TIMEOUT("1h", false, "How long a run may take, waiting included: 90s, 20m, 6h."),
  KEEP_RUNS("30d", false, "How long the history keeps a run."),
  KEEP_JOURNAL("60d", false, "How long a run can be undone and replayed, or off."),
  KEEP_CHANGES("7d", false, "How long the log of a tracked table keeps a change."),
  RUNS_AT_ONCE("16", true, "How many scheduled runs may be under way."),
  FETCHES_AT_ONCE("16", true, "How many callers the responder serves at a time."),
  TLS_CERTIFICATE(
      "", true, "A PEM file with the certificate chain. With tls-key, the site speaks HTTPS."),
  TLS_KEY("", true, "A PEM file with the certificate's private key.");

  private final String defaultValue;
  private final boolean readAtStart;
  private final String help;

  Setting(String defaultValue, boolean readAtStart, String help) {
    this.defaultValue = defaultValue;
    this.readAtStart = readAtStart;
    this.help = help;
  }

  public static Setting named(String label) {
    List<Setting> all = List.of(values());
    return Names.find(label, all, Setting::label)
        .orElseThrow(
            () ->
                Failure.wrong(
                    "There is no setting \"%s\".%s"
                        .formatted(
                            label, Names.hint(label, all.stream().map(Setting::label).toList()))));
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The value until one is set; empty for none. */
  String defaultValue() {
    return defaultValue;
  }

  /** What to tell someone who has changed it. */
  public String changed() {
    return "Changed " + label() + (readAtStart ? ", from the site's next start." : ".");
  }

  public boolean readAtStart() {
    return readAtStart;
  }

  public boolean isTls() {
    return this == TLS_CERTIFICATE || this == TLS_KEY;
  }

  public String help() {
    return help;
  }

  /** A webhook's URL is often all that protects it. */
  public boolean secret() {
    return this == WEBHOOK;
  }
}
