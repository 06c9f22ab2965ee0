package rds.generator;

/** All that a case did, as a script for people to read. */
final class Transcript {
  private final StringBuilder text = new StringBuilder();

  synchronized void add(String who, String what) {
    text.append("%-7s %s\n".formatted(who + ":", what.strip().replace("\n", "\n        ")));
  }

  @Override
  public synchronized String toString() {
    return text.toString();
  }
}
