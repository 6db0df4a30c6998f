import "modules/unfinished" as unfinished;
