from ui.shell.lessons_page import lessons_page

lessons_page()
