package rds.web;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import rds.Failure;
import rds.Words;
import rds.report.ReportText;
import rds.respond.CallOutcome;
import rds.site.access.Account;
import rds.site.access.Accounts;
import rds.site.history.RunRecord;
import rds.site.tasks.Document;

/** The lines that a running site writes about its work. */
final class SiteLog {
  private static final Logger log = LoggerFactory.getLogger(SiteLog.class);

  private SiteLog() {}

  static void ran(RunRecord run) {
    String result = Words.lower(run.status()) + " in " + Words.duration(run.millis());
    String head = "Run " + run.id() + ", " + ReportText.title(run) + ": " + result;
    if (run.failure() == null) {
      log.info("{}, {} changed", head, Words.count(run.changed(), "row"));
    } else {
      log.warn("{}. {}", head, run.error());
    }
  }

  static void answered(Document task, @Nullable Account caller, CallOutcome answered) {
    Object who = caller == null ? Accounts.ANONYMOUS : caller;
    Failure failure = answered.failure();
    if (failure != null) {
      log.warn("Fetch of \"{}\" by {} failed. {}", task.name(), who, failure.getMessage());
    } else if (answered.delivered()) {
      log.info("Fetch of \"{}\" by {}: {}", task.name(), who, Words.count(answered.rows(), "row"));
    }
  }

  static void storeFailed(Failure failure) {
    log.warn("A call met a fault. {}", failure.getMessage());
  }

  static void refused(String address, RefusedCall refused) {
    log.warn("A call from {} was refused. {}", address, refused.reason);
  }
}
