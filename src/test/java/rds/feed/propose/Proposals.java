package rds.feed.propose;

import java.util.List;
import java.util.Optional;
import rds.Progress;
import rds.remote.RemoteClient;
import rds.request.Report;
import rds.request.Requester;
import rds.request.RunOptions;
import rds.task.PullStep;
import rds.task.TaskXml;
import rds.testing.Link;

/** Proposes tasks for a link's target, and runs them there. */
record Proposals(Link link) {
  Proposal at(String url, boolean deleteMissing) {
    try (RemoteClient client = new RemoteClient(List::of, link.scratch)) {
      return new Proposer(client, link.scratch)
          .propose(url, new TaskDraft("default", any -> false, deleteMissing));
    }
  }

  Proposal of(String feed) {
    return at(link.web.on("/feed", feed), false);
  }

  Report run(String task) {
    try (Requester requester =
        new Requester(
            name -> link.target.database(), name -> Optional.empty(), List::of, link.scratch)) {
      Report report = requester.run(TaskXml.request(task), RunOptions.APPLY, new Progress());
      if (report.failure() != null) {
        throw new AssertionError(task, report.failure());
      }
      return report;
    }
  }

  static List<PullStep> steps(String task) {
    return TaskXml.request(task).steps().stream().map(PullStep.class::cast).toList();
  }
}
