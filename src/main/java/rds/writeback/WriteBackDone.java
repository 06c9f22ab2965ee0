package rds.writeback;

import java.util.List;
import rds.merge.outcome.Outcome;

/** What one request did at the source: a result for each of its rows, and their counts. */
record WriteBackDone(List<WriteResult> results, Outcome outcome) {}
