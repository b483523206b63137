@NullMarked
package dev.footfall.batch.training;

import org.jspecify.annotations.NullMarked;
