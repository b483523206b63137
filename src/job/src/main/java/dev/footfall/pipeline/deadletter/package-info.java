@NullMarked
package dev.footfall.pipeline.deadletter;

import org.jspecify.annotations.NullMarked;
