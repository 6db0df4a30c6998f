let pond = image("nowhere.png");
