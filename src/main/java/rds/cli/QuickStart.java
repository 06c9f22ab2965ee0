package rds.cli;

import com.github.luben.zstd.util.Native;
import javax.crypto.Cipher;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteJDBCLoader;
import rds.Threads;
import rds.remote.RemoteClient;
import rds.task.TaskXml;

/** Shortens a command's start: it gets no logger, and slow libraries load in parallel. */
final class QuickStart {
  private QuickStart() {}

  private interface WarmUp {
    void start() throws Exception;
  }

  static void prepare(String command) {
    // picocli would search every jar for Groovy, and reflect on types that no option has.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    if (command.equals("serve") || command.equals("demo")) {
      // The demo prints its own messages, which log lines would bury.
      System.setProperty("rds.log", command.equals("demo") ? "WARN" : "INFO");
      // Now, since a later build may delete the unpacked library.
      inBackground(Native::load);
      return;
    }
    System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    System.setProperty(
        "org.apache.commons.logging.LogFactory", "org.apache.commons.logging.impl.Slf4jLogFactory");
    if (command.equals("run") || command.equals("copy") || command.equals("verify")) {
      inBackground(TaskXml::warm);
      inBackground(
          QuickStart::sqlite,
          () -> Cipher.getInstance("AES/GCM/NoPadding"),
          RemoteClient::warm,
          Native::load);
    } else {
      inBackground(command.equals("check") ? TaskXml::warm : QuickStart::sqlite);
    }
  }

  private static void sqlite() throws Exception {
    SQLiteJDBCLoader.initialize();
    new SQLiteConfig().toProperties();
  }

  private static void inBackground(WarmUp... warmUps) {
    Threads.named("warm-up").newThread(() -> run(warmUps)).start();
  }

  private static void run(WarmUp... warmUps) {
    try {
      for (WarmUp warmUp : warmUps) {
        warmUp.start();
      }
    } catch (Exception | LinkageError e) {
      // The command meets the same fault if it needs that part, and explains it.
    }
  }
}
