package rds.task;

import rds.task.xml.Place;

/** {@code RunSQL}, on either side. */
public record RunSql(String sql, Place place) implements RequestTask.Step, ResponseTask.Step {}
