package dev.footfall.schema;

import java.io.Serializable;

/**
 * Says that a column which read the record field {@code from} reads the field {@code to} instead.
 */
public record SourceChange(String from, String to) implements Serializable {}
