package rds.schedule;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.JobKey;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.TriggerBuilder;
import org.quartz.impl.matchers.GroupMatcher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import rds.Threads;
import rds.site.Site;
import rds.site.store.FailureText;
import rds.site.tasks.Schedule;
import rds.site.tasks.TaskStatus;

/**
 * Has Quartz run each task when it is due, on whichever node has a thread free. The timetable alone
 * says when that is, and Quartz holds only the firings that are at hand. So any node can plan, and
 * a change by command or a stop of the site loses nothing.
 */
final class Dispatcher {
  private static final Logger log = LoggerFactory.getLogger(Dispatcher.class);
  private static final Duration AHEAD = Duration.ofSeconds(2);

  /** A firing that has not begun after this long is planned anew, since a dead node may have it. */
  private static final Duration REPLAN_AFTER = Duration.ofSeconds(20);

  private final Site site;
  private final Scheduler quartz;

  Dispatcher(Site site) throws SchedulerException {
    this.site = site;
    quartz = QuartzSetup.scheduler(site);
    quartz.setJobFactory((bundle, scheduler) -> new Firing());
  }

  /** Brings Quartz's jobs into line with the timetable. */
  void plan() throws SchedulerException {
    // Not before, since a node that fails to start must take no firing.
    if (!quartz.isStarted()) {
      quartz.start();
    }
    Set<JobKey> unwanted = new HashSet<>(quartz.getJobKeys(GroupMatcher.anyJobGroup()));
    Instant now = Instant.now();
    for (TaskStatus task : site.timetable().all()) {
      if (!(task.schedule() instanceof Schedule.Live) && task.isDueBy(now.plus(AHEAD))) {
        Instant due = requireNonNull(task.due());
        long tries = Duration.between(due, now).dividedBy(REPLAN_AFTER);
        JobKey key = JobKey.jobKey(task.id() + " " + due + " " + tries);
        if (!unwanted.remove(key)) {
          schedule(key, due);
        }
      }
    }
    if (!unwanted.isEmpty()) {
      quartz.deleteJobs(List.copyOf(unwanted));
    }
  }

  /** Starts nothing more, and gives the runs under way this long. */
  void stop(Duration grace) throws SchedulerException {
    quartz.standby();
    site.runner().stop(grace);
    FutureTask<Boolean> shutdown =
        new FutureTask<>(
            () -> {
              quartz.shutdown(true);
              return true;
            });
    Threads.named("rds-quartz-stop").newThread(shutdown).start();
    try {
      shutdown.get(5, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      // A run or a store that does not answer must not keep the process from ending.
      log.warn("Stopping without waiting for the scheduler: {}", e.toString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @SuppressWarnings("JavaUtilDate") // Quartz's type.
  private void schedule(JobKey key, Instant due) throws SchedulerException {
    try {
      quartz.scheduleJob(
          JobBuilder.newJob(Firing.class).withIdentity(key).build(),
          TriggerBuilder.newTrigger()
              .withIdentity(key.getName())
              .startAt(Date.from(due))
              .withSchedule(
                  SimpleScheduleBuilder.simpleSchedule()
                      .withMisfireHandlingInstructionIgnoreMisfires())
              .build());
    } catch (ObjectAlreadyExistsException e) {
      // Another node was quicker.
    }
  }

  private final class Firing implements Job {
    @Override
    public void execute(JobExecutionContext context) {
      long task = Long.parseLong(context.getJobDetail().getKey().getName().split(" ", 2)[0]);
      try {
        site.runner().runIfDue(task);
      } catch (RuntimeException e) {
        log.warn("A scheduled run could not be made: {}", FailureText.explain(e).getMessage());
      }
    }
  }
}
