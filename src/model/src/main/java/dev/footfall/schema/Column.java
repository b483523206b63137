package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.io.Serializable;

/** A name with a type. */
public record Column(String name, ValueType type) implements Serializable {}
