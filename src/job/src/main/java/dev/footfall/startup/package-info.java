@NullMarked
package dev.footfall.startup;

import org.jspecify.annotations.NullMarked;
