import "easng" as easing;
