package rds.capture;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.params.Parameter;
import rds.capture.triggers.Tracking.By;
import rds.testing.Engine;
import rds.testing.TestDb;

/** Tests that run on several engines, with triggers and by log. */
abstract class SourceSuite extends FollowSuite {
  @Parameter TrackedSource source;

  @Override
  final Engine engine() {
    return source.engine;
  }

  @Override
  final By by() {
    return source.by;
  }

  @Override
  final TestDb freshSource() {
    return source.fresh();
  }

  final void assumeTriggers() {
    assumeTrue(by() == By.TRIGGERS, "tracking by log adds nothing to the database");
  }
}
