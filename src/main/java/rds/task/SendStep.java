package rds.task;

/** A requester's {@code SendTable}: select rows as a responder would, and push them to a URL. */
public record SendStep(String url, ServeStep rows) implements RequestTask.Step {}
