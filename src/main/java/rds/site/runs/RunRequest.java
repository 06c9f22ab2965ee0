package rds.site.runs;

import org.jspecify.annotations.Nullable;
import rds.request.RunOptions;
import rds.site.tasks.Document;

/**
 * A call for one run.
 *
 * @param task the stored task whose status the run decides, if any
 * @param name the task's name, or its file's path
 * @param starter who or what asks, for the history
 * @param fromOptions whether a command has written the XML from its options
 */
public record RunRequest(
    @Nullable Long task,
    String name,
    String xml,
    RunOptions options,
    String starter,
    boolean fromOptions) {

  public RunRequest(
      @Nullable Long task, String name, String xml, RunOptions options, String starter) {
    this(task, name, xml, options, starter, false);
  }

  public static RunRequest of(Document task, RunOptions options, String starter) {
    return new RunRequest(task.id(), task.name(), task.xml(), options, starter);
  }
}
