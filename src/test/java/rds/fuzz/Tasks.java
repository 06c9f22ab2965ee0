package rds.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import rds.task.TaskXml;
import rds.task.xml.TaskMistake;

/** Any file is a task, or a mistake with a place. */
public final class Tasks {
  private Tasks() {}

  public static void fuzzerTestOneInput(byte[] file) {
    for (Consumer<String> parser : List.<Consumer<String>>of(TaskXml::check, TaskXml::response)) {
      try {
        parser.accept(TaskXml.decode(file));
      } catch (TaskMistake expected) {
        assertThat(expected.line()).isPositive();
      }
    }
  }
}
