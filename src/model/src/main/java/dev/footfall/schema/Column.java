package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.io.Serializable;

/** A column's name and type. */
public record Column(String name, ValueType type) implements Serializable {}
